//! Just enough EGL and OpenGL, loaded at run time so that the benchmarks build without Mesa.

use libloading::Library;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

pub type Handle = *mut c_void;

/// A current OpenGL context on Mesa's software renderer.
pub struct Gl {
    egl: Library,
    display: Handle,
}

/// Calls an EGL or OpenGL function. Each argument is given with its C type, and the caller vouches
/// for those types and for any pointers.
macro_rules! call {
    ($gl:expr, $name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {{
        type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
        let address = $gl.address(concat!(stringify!($name), "\0"));
        std::mem::transmute::<$crate::peers::gl::Handle, Function>(address)($($value),*)
    }};
}
pub(super) use call;

const PLATFORM_SURFACELESS_MESA: u32 = 0x31DD;
const OPENGL_API: u32 = 0x30A2;
const RENDERER: u32 = 0x1F01;

impl Gl {
    pub fn open() -> Result<Self, String> {
        // SAFETY: no other thread is using the environment, and the signatures are EGL 1.5's.
        unsafe {
            std::env::set_var("LIBGL_ALWAYS_SOFTWARE", "1");
            std::env::set_var("LP_NUM_THREADS", rayon::current_num_threads().to_string());
            let egl = Library::new("libEGL.so.1")
                .map_err(|_| "install Mesa's EGL (Debian: libegl1 libgl1-mesa-dri)")?;
            let (mut gl, null) = (Self { egl, display: null_mut() }, null_mut());
            let platform = PLATFORM_SURFACELESS_MESA;
            gl.display = call!(gl, eglGetPlatformDisplay(platform => u32, null => Handle, null => Handle) -> Handle);
            let display = gl.display;
            call!(gl, eglInitialize(display => Handle, null => Handle, null => Handle) -> u32);
            call!(gl, eglBindAPI(OPENGL_API => u32) -> u32);
            let context = call!(gl, eglCreateContext(display => Handle, null => Handle, null => Handle, null => Handle) -> Handle);
            let current = call!(gl, eglMakeCurrent(display => Handle, null => Handle, null => Handle, context => Handle) -> u32);
            if context.is_null() || current == 0 {
                return Err("EGL gave no surfaceless OpenGL context".into());
            }
            let renderer = CStr::from_ptr(call!(gl, glGetString(RENDERER => u32) -> *const c_char));
            match renderer.to_string_lossy() {
                name if name.contains("llvmpipe") => Ok(gl),
                name => Err(format!("EGL chose {name}")),
            }
        }
    }

    /// `name` ends in a zero byte.
    pub fn address(&self, name: &str) -> Handle {
        // SAFETY: that is the signature of `eglGetProcAddress`.
        let address = unsafe {
            let find =
                self.egl.get::<unsafe extern "C" fn(*const u8) -> Handle>(b"eglGetProcAddress\0");
            find.expect("every EGL has it")(name.as_ptr())
        };
        assert!(!address.is_null(), "Mesa lacks {name}");
        address
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        let (display, null) = (self.display, null_mut());
        // SAFETY: the signatures are EGL 1.5's, and both calls accept a display that failed to open.
        unsafe {
            call!(self, eglMakeCurrent(display => Handle, null => Handle, null => Handle, null => Handle) -> u32);
            call!(self, eglTerminate(display => Handle) -> u32);
        }
    }
}
