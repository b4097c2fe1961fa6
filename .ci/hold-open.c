// hold-open FILE shard|viewer: keeps FILE open on Windows until standard input ends.
// A shard shares it in every way, as Rust does. A viewer lets others only read it.
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **args) {
    if (count != 3) return 2;
    DWORD sharing = FILE_SHARE_READ;
    if (strcmp(args[2], "shard") == 0) sharing |= FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    if (CreateFileA(args[1], GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE) return 1;
    puts("open");
    fflush(stdout);
    while (getchar() != EOF) {}
    return 0;
}
