// Perspective mapping between the unit square and any quadrilateral.

// Returns the homography that takes (0, 0), (1, 0), (1, 1) and (0, 1) to the four points. It is applied as
// `mul(vec3(x, y, 1), result)`.
mat3 squareToQuad(vec2 p00, vec2 p10, vec2 p11, vec2 p01) {
    // `extra` is how much the homogeneous weights of p10 and p01 must exceed 1 for (1, 1) to land on p11.
    mat2 edges = mat2(p10 - p11, p01 - p11);
    vec2 extra = determinant(edges) == 0.0 ? vec2(0.0) : walld_inverse(edges) * (p00 - p10 + p11 - p01);
    vec3 origin = vec3(p00, 1.0);
    return mat3(vec3(p10, 1.0) * (1.0 + extra.x) - origin, vec3(p01, 1.0) * (1.0 + extra.y) - origin, origin);
}
