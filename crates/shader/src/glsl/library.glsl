// Built-in functions that WGSL lacks. A shader's own function of the same name wins.

mat2 walld_inverse(mat2 m) {
    return mat2(m[1][1], -m[0][1], -m[1][0], m[0][0]) / determinant(m);
}

mat3 walld_inverse(mat3 m) {
    return transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m);
}

// Returns a vector that is perpendicular to all three, with the length of the volume that they span.
vec4 walld_cross(vec4 a, vec4 b, vec4 c) {
    return vec4(
        determinant(mat3(a.yzw, b.yzw, c.yzw)), -determinant(mat3(a.xzw, b.xzw, c.xzw)),
        determinant(mat3(a.xyw, b.xyw, c.xyw)), -determinant(mat3(a.xyz, b.xyz, c.xyz)));
}

mat4 walld_inverse(mat4 m) {
    return transpose(mat4(
        walld_cross(m[1], m[2], m[3]), -walld_cross(m[0], m[2], m[3]),
        walld_cross(m[0], m[1], m[3]), -walld_cross(m[0], m[1], m[2]))) / determinant(m);
}
