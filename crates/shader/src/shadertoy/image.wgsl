// Adapts Shadertoy's image pass to the entry points in `layer.wgsl`.

fn walld_start() {}

// Shadertoy's y axis points up, and Shadertoy ignores the alpha of the image.
fn background(pos: vec2f) -> vec4f {
    walld_coordinate = vec4f(pos.x, u.resolution.y - pos.y, 0.5, 1.0);
    glsl_start();
    return vec4f(walld_shade().rgb, 1.0);
}
