// Nodes circle slowly, and link up when they come close.

// The size of a cell is a fraction of the geometric mean of the screen's sides.
const CELL = 0.105;
// These lengths are measured in cells.
const ORBIT = 0.26;
const SCATTER = 0.2;
const LINK_REACH = 1.4;
const NODE_RADIUS = 0.016;
const LINK_WIDTH = 0.007;
const NODE_BRIGHTNESS = 0.85;
const LINK_BRIGHTNESS = 0.52;
// A circle takes this many seconds. Half of the nodes use each period.
const PERIODS = vec2f(27.0, 36.0);

// Returns four pseudo-random numbers from 0 to 1.
fn hash(key: vec3i) -> vec4f {
    let seed = dot(vec3u(key + 4096), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    let bits = (seed ^ (seed >> 15u)) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e3779b1u, 0x85ebca6bu);
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u) >> vec4u(8u)) / 16777216.0;
}

// Returns the position of a cell's node. `turns` holds the cosine and sine for each of the two periods.
fn node(cell: vec2i, turns: vec4f) -> vec2f {
    let random = hash(vec3i(cell, 0));
    let choice = fract(random.xy * 64.0) < vec2f(0.5);
    let turn = select(turns.xy, turns.zw, choice.x) * vec2f(1.0, select(1.0, -1.0, choice.y));
    let start = normalize(random.zw - 0.5001);
    let arm = start * turn.x + vec2f(-start.y, start.x) * turn.y;
    return vec2f(cell) + 0.5 + (2.0 * random.xy - 1.0) * SCATTER + arm * ORBIT;
}

fn background(pos: vec2f) -> vec4f {
    let pixel = 1.0 / (CELL * sqrt(u.resolution.x * u.resolution.y));
    let point = (pos - u.resolution / 2.0) * pixel;
    let home = vec2i(floor(point));
    let angles = radians(360.0) * vec2f(cycle(PERIODS.x), cycle(PERIODS.y));
    let turns = vec4f(cos(angles.x), sin(angles.x), cos(angles.y), sin(angles.y));

    var nodes = 0.0;
    var links = 0.0;
    // A link that passes here has one end in the 3×3 block of cells, and the other in the 5×5.
    for (var near = 0; near < 9; near++) {
        let cell = home + vec2i(near % 3, near / 3) - 1;
        let start = node(cell, turns);
        let gap = distance(point, start);
        if gap > LINK_REACH / 2.0 + pixel {
            continue;
        }
        let radius = NODE_RADIUS * (0.7 + 0.8 * hash(vec3i(cell, 1)).x);
        let halo = saturate(1.0 - gap / (6.0 * radius));
        nodes = max(nodes, saturate((radius - gap) / pixel + 0.5) + 0.16 * halo * halo * halo);

        for (var far = 0; far < 25; far++) {
            let link = node(home + vec2i(far % 5, far / 5) - 2, turns) - start;
            let span = max(dot(link, link), 1e-6);
            let aside = length(point - start - link * saturate(dot(point - start, link) / span));
            let line = saturate((max(LINK_WIDTH, pixel) / 2.0 - aside) / pixel + 0.5) * min(LINK_WIDTH / pixel, 1.0);
            // Neighbours lie about a cell apart, so a link must still be clear at that length.
            links = max(links, line * (1.0 - smoothstep(0.5, LINK_REACH * LINK_REACH, span)));
        }
    }
    let coverage = max(min(nodes, 1.0) * NODE_BRIGHTNESS, links * LINK_BRIGHTNESS);
    return mix(u.backdrop, u.ink, coverage * u.opacity);
}
