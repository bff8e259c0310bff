// Builds the tangent, bitangent and normal of a vertex. The w of `tangent` is the sign of the bitangent.

mat3 BuildTangentSpace(vec3 normal, vec4 tangent) {
    return mat3(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
}

mat3 BuildTangentSpace(mat3 transform, vec3 normal, vec4 tangent) {
    return mul(BuildTangentSpace(normal, tangent), transform);
}
