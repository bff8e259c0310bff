float square(vec2 point, vec2 centre) {
    vec2 away = abs(point - centre);
    return step(max(away.x, away.y), 6.0);
}
