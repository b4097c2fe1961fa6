//! Mesa's llvmpipe, used as a game engine would: one draw call into an 8-bit target.
//!
//! Discs are tried both as quads and as points. The vertices are built outside the timing.

use super::gl::{Gl, call};
use super::{Outcome, premultiplied};
use crate::measure::best_ms;
use crate::workload::{HEIGHT, Look, SPRITE, WIDTH, Workload};
use std::ffi::CString;

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const ONE: u32 = 1;
const ONE_MINUS_SRC_ALPHA: u32 = 0x0303;
const BLEND: u32 = 0x0BE2;
const TEXTURE_2D: u32 = 0x0DE1;
const UNSIGNED_BYTE: u32 = 0x1401;
const UNSIGNED_INT: u32 = 0x1405;
const FLOAT: u32 = 0x1406;
const RGBA: u32 = 0x1908;
const LINEAR: u32 = 0x2601;
const MAG_FILTER: u32 = 0x2800;
const MIN_FILTER: u32 = 0x2801;
const COLOR_BUFFER_BIT: u32 = 0x4000;
const RGBA8: u32 = 0x8058;
const PROGRAM_POINT_SIZE: u32 = 0x8642;
const ARRAY_BUFFER: u32 = 0x8892;
const ELEMENT_ARRAY_BUFFER: u32 = 0x8893;
const STATIC_DRAW: u32 = 0x88E4;
const FRAGMENT_SHADER: u32 = 0x8B30;
const VERTEX_SHADER: u32 = 0x8B31;
const COLOR_ATTACHMENT0: u32 = 0x8CE0;
const FRAMEBUFFER: u32 = 0x8D40;
const RENDERBUFFER: u32 = 0x8D41;

/// A position and a pair of values for the fragment shader, then a premultiplied colour.
type Vertex = [[f32; 4]; 2];

struct Mesh {
    mode: u32,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    /// How the pair is interpolated, and the expression that a fragment's colour is multiplied by.
    qualifier: &'static str,
    shade: String,
}

pub fn run(work: &Workload) -> Result<Outcome, String> {
    let mut best = draw(&Gl::open()?, work, &quads(work));
    if let Look::Disc { radius } = work.look {
        let points = draw(&Gl::open()?, work, &points(work, radius));
        best = std::cmp::min_by(best, points, |a, b| a.ms.total_cmp(&b.ms));
    }
    Ok(best)
}

fn tint([r, g, b, a]: [f32; 4]) -> [f32; 4] {
    [r * a, g * a, b * a, a]
}

fn points(work: &Workload, radius: f32) -> Mesh {
    let vertices = work.particles.iter().map(|p| [[p.x, p.y, p.x, p.y], tint(work.color(p))]);
    Mesh {
        mode: POINTS,
        vertices: vertices.collect(),
        indices: Vec::new(),
        qualifier: "flat",
        shade: format!("clamp({radius:?} + 0.5 - distance(gl_FragCoord.xy, pair), 0.0, 1.0)"),
    }
}

fn quads(work: &Workload) -> Mesh {
    let mut vertices = Vec::new();
    for p in &work.particles {
        for [u, v] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let place = if let Look::Disc { radius } = work.look {
                let (dx, dy) = (u * (radius + 0.5), v * (radius + 0.5));
                [p.x + dx, p.y + dy, dx, dy]
            } else {
                let half = SPRITE as f32 / 2.0;
                let (dx, dy) = ((u * p.cos - v * p.sin) * half, (u * p.sin + v * p.cos) * half);
                [p.x + dx, p.y + dy, 0.5 + 0.5 * u, 0.5 + 0.5 * v]
            };
            vertices.push([place, tint(work.color(p))]);
        }
    }
    let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
    let shade = match work.look {
        Look::Disc { radius } => format!("clamp({radius:?} + 0.5 - length(pair), 0.0, 1.0)"),
        Look::Sprite { .. } => "texture(image, pair)".into(),
    };
    let indices = (0..work.particles.len() as u32).flat_map(corners).collect();
    Mesh { mode: TRIANGLES, vertices, indices, qualifier: "noperspective", shade }
}

fn draw(gl: &Gl, work: &Workload, mesh: &Mesh) -> Outcome {
    let mut rgba = vec![0u8; WIDTH * HEIGHT * 4];
    let (width, height) = (WIDTH as i32, HEIGHT as i32);
    // SAFETY: the signatures are OpenGL 3.3's, and each pointer comes with its buffer's own size.
    // A compatibility context lets the program choose its objects' names; all of them are 1 or 2.
    let ms = unsafe {
        call!(gl, glBindRenderbufferEXT(RENDERBUFFER => u32, 1 => u32));
        call!(gl, glRenderbufferStorage(RENDERBUFFER => u32, RGBA8 => u32, width => i32, height => i32));
        call!(gl, glBindFramebufferEXT(FRAMEBUFFER => u32, 1 => u32));
        call!(gl, glFramebufferRenderbuffer(FRAMEBUFFER => u32, COLOR_ATTACHMENT0 => u32, RENDERBUFFER => u32, 1 => u32));
        call!(gl, glViewport(0 => i32, 0 => i32, width => i32, height => i32));
        call!(gl, glEnable(BLEND => u32));
        call!(gl, glEnable(PROGRAM_POINT_SIZE => u32));
        call!(gl, glBlendFunc(ONE => u32, if work.additive { ONE } else { ONE_MINUS_SRC_ALPHA } => u32));
        use_shaders(gl, work, mesh);
        upload(gl, ARRAY_BUFFER, 1, &mesh.vertices);
        upload(gl, ELEMENT_ARRAY_BUFFER, 2, &mesh.indices);
        for index in 0..2 {
            let offset = 16 * index as usize;
            call!(gl, glVertexAttribPointer(index => u32, 4 => i32, FLOAT => u32, 0 => u8, 32 => i32, offset => usize));
            call!(gl, glEnableVertexAttribArray(index => u32));
        }
        if let Look::Sprite { image } = &work.look {
            let (texels, side) = (premultiplied(image, [1.0; 4]), SPRITE as i32);
            call!(gl, glTexImage2D(TEXTURE_2D => u32, 0 => i32, RGBA8 => u32, side => i32, side => i32, 0 => i32,
                RGBA => u32, UNSIGNED_BYTE => u32, texels.as_ptr() => *const u8));
            for filter in [MIN_FILTER, MAG_FILTER] {
                call!(gl, glTexParameteri(TEXTURE_2D => u32, filter => u32, LINEAR => u32));
            }
        }
        best_ms(|| {
            call!(gl, glClear(COLOR_BUFFER_BIT => u32));
            if mesh.mode == POINTS {
                call!(gl, glDrawArrays(POINTS => u32, 0 => i32, mesh.vertices.len() as i32 => i32));
            } else {
                call!(gl, glDrawElements(TRIANGLES => u32, mesh.indices.len() as i32 => i32, UNSIGNED_INT => u32, 0 => usize));
            }
            call!(gl, glReadPixels(0 => i32, 0 => i32, width => i32, height => i32,
                RGBA => u32, UNSIGNED_BYTE => u32, rgba.as_mut_ptr() => *mut u8));
        })
    };
    Outcome { ms, rgba }
}

fn upload<T>(gl: &Gl, target: u32, name: u32, items: &[T]) {
    // SAFETY: the signatures are OpenGL 3.3's, and the size is the slice's own.
    unsafe {
        call!(gl, glBindBuffer(target => u32, name => u32));
        call!(gl, glBufferData(target => u32, size_of_val(items) => usize, items.as_ptr().cast() => *const u8, STATIC_DRAW => u32));
    }
}

fn use_shaders(gl: &Gl, work: &Workload, Mesh { qualifier, shade, .. }: &Mesh) {
    let size = if let Look::Disc { radius } = work.look { 2.0 * radius + 1.0 } else { 1.0 };
    let vertex = format!(
        "#version 330
        layout(location = 0) in vec4 place; layout(location = 1) in vec4 color;
        {qualifier} out vec2 pair; flat out vec4 tint;
        void main() {{
            gl_Position = vec4(place.xy * 2.0 / vec2({WIDTH}, {HEIGHT}) - 1.0, 0, 1);
            gl_PointSize = {size:?}; pair = place.zw; tint = color;
        }}"
    );
    let fragment = format!(
        "#version 330
        uniform sampler2D image; {qualifier} in vec2 pair; flat in vec4 tint; out vec4 result;
        void main() {{ result = tint * {shade}; }}"
    );
    // SAFETY: the signatures are OpenGL 3.3's, and each source ends in a zero byte.
    unsafe {
        let program = call!(gl, glCreateProgram() -> u32);
        for (kind, source) in [(VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)] {
            let source = CString::new(source).expect("no zero byte within");
            let shader = call!(gl, glCreateShader(kind => u32) -> u32);
            call!(gl, glShaderSource(shader => u32, 1 => i32, &source.as_ptr().cast() => &*const u8, 0 => usize));
            call!(gl, glCompileShader(shader => u32));
            call!(gl, glAttachShader(program => u32, shader => u32));
        }
        call!(gl, glLinkProgram(program => u32));
        call!(gl, glUseProgram(program => u32));
    }
}
