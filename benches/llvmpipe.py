"""Draws a GLSL program on Mesa's llvmpipe, and writes the frames to standard output as RGBA.

Usage: llvmpipe.py VERTEX FRAGMENT WIDTH HEIGHT QUADS FRAMES

Each frame is one draw call of QUADS instances of four vertices, into an 8-bit target. The program
may read `uniform float frame`. Quads are blended as premultiplied, unless there is only one.
"""

import os
import sys
from ctypes import (
    CDLL,
    CFUNCTYPE,
    byref,
    c_char_p,
    c_float,
    c_int,
    c_void_p,
    create_string_buffer,
    string_at,
)
from pathlib import Path
from typing import Any

PLATFORM_SURFACELESS_MESA, OPENGL_API, RENDERER = 0x31DD, 0x30A2, 0x1F01
RENDERBUFFER, FRAMEBUFFER, COLOR_ATTACHMENT0, RGBA8 = 0x8D41, 0x8D40, 0x8CE0, 0x8058
VERTEX_SHADER, FRAGMENT_SHADER, LINK_STATUS = 0x8B31, 0x8B30, 0x8B82
BLEND, ONE, ONE_MINUS_SRC_ALPHA, COLOR_BUFFER_BIT = 0x0BE2, 1, 0x0303, 0x4000
TRIANGLE_STRIP, RGBA, UNSIGNED_BYTE = 5, 0x1908, 0x1401


class Gl:
    """A current OpenGL context on the software renderer."""

    def __init__(self) -> None:
        os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        try:
            self.find = CDLL("libEGL.so.1").eglGetProcAddress
        except OSError:
            sys.exit("install Mesa's EGL (Debian: libegl1 libgl1-mesa-dri)")
        self.find.restype = c_void_p
        display = self.handle("eglGetPlatformDisplay", PLATFORM_SURFACELESS_MESA, None, None)
        self("eglInitialize", display, None, None)
        self("eglBindAPI", OPENGL_API)
        context = self.handle("eglCreateContext", display, None, None, None)
        if not (context and self("eglMakeCurrent", display, None, None, context)):
            sys.exit("EGL gave no surfaceless OpenGL context")
        renderer = string_at(self.handle("glGetString", RENDERER)).decode()
        if "llvmpipe" not in renderer:
            sys.exit(f"EGL chose {renderer}")

    def __call__(self, name: str, *arguments: object, result: Any = c_int) -> Any:
        return CFUNCTYPE(result)(self.find(name.encode()))(*arguments)

    def handle(self, name: str, *arguments: object) -> c_void_p:
        return c_void_p(self(name, *arguments, result=c_void_p))

    def use(self, vertex: bytes, fragment: bytes) -> int:
        program: int = self("glCreateProgram")
        for kind, source in [(VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)]:
            shader = self("glCreateShader", kind)
            self("glShaderSource", shader, 1, byref(c_char_p(source)), None)
            self("glCompileShader", shader)
            self("glAttachShader", program, shader)
        self("glLinkProgram", program)
        linked = c_int()
        self("glGetProgramiv", program, LINK_STATUS, byref(linked))
        if not linked.value:
            sys.exit("the shaders do not compile")
        self("glUseProgram", program)
        return program


def main() -> None:
    vertex, fragment = (Path(name).read_bytes() for name in sys.argv[1:3])
    width, height, quads, frames = map(int, sys.argv[3:])
    gl = Gl()
    # A compatibility context lets the program choose its objects' names.
    gl("glBindRenderbufferEXT", RENDERBUFFER, 1)
    gl("glRenderbufferStorage", RENDERBUFFER, RGBA8, width, height)
    gl("glBindFramebufferEXT", FRAMEBUFFER, 1)
    gl("glFramebufferRenderbuffer", FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, 1)
    gl("glViewport", 0, 0, width, height)
    gl("glClearColor", *map(c_float, [0, 0, 0, 1]))
    if quads > 1:
        gl("glEnable", BLEND)
        gl("glBlendFunc", ONE, ONE_MINUS_SRC_ALPHA)
    uniform = gl("glGetUniformLocation", gl.use(vertex, fragment), b"frame")
    pixels = create_string_buffer(width * height * 4)
    for frame in range(frames):
        gl("glUniform1f", uniform, c_float(frame))
        if quads > 1:
            gl("glClear", COLOR_BUFFER_BIT)
        gl("glDrawArraysInstanced", TRIANGLE_STRIP, 0, 4, quads)
        gl("glReadPixels", 0, 0, width, height, RGBA, UNSIGNED_BYTE, pixels)
        sys.stdout.buffer.write(pixels)


if __name__ == "__main__":
    main()
