// Finds a particle's frames in its sprite sheet.

// The size of a frame, the number of frames, and a frame's height over its width.
uniform vec4 g_RenderVar1;

vec2 walld_frame_corner(float frame) {
    float columns = max(floor(1.0 / g_RenderVar1.x + 0.01), 1.0);
    float row = floor((frame + 0.5) / columns);
    return vec2(frame - row * columns, row) * g_RenderVar1.xy;
}

// Gives the corners of the current frame and of the next, the size of a frame, and the weight of the next.
void ComputeSpriteFrame(float sheet_fraction, out vec4 corners, out vec2 frame_size, out float next_weight) {
    // The addend keeps rounding from choosing the frame before.
    float position = sheet_fraction * g_RenderVar1.z + 0.001;
    float frame = floor(position);
    corners = vec4(walld_frame_corner(frame), walld_frame_corner(min(frame + 1.0, g_RenderVar1.z - 1.0)));
    frame_size = g_RenderVar1.xy;
    next_weight = position - frame;
}
