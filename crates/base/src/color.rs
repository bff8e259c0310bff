use glam::Vec3;

pub fn to_hsv(rgb: Vec3) -> Vec3 {
    let (greatest, spread) = (rgb.max_element(), rgb.max_element() - rgb.min_element());
    if spread <= 0.0 {
        return Vec3::new(0.0, 0.0, greatest);
    }
    let lead = rgb.max_position();
    let sixths = 2.0 * lead as f32 + (rgb[(lead + 1) % 3] - rgb[(lead + 2) % 3]) / spread;
    Vec3::new((sixths / 6.0).rem_euclid(1.0), spread / greatest, greatest)
}

pub fn from_hsv(hsv: Vec3) -> Vec3 {
    let turns = hsv.x - Vec3::new(0.0, 1.0, 2.0) / 3.0;
    let pure = (2.0 - 6.0 * (turns - turns.round()).abs()).clamp(Vec3::ZERO, Vec3::ONE);
    hsv.z.clamp(0.0, 1.0) * Vec3::ONE.lerp(pure, hsv.y.clamp(0.0, 1.0))
}

pub fn shifted(rgb: Vec3, shift: Option<Vec3>) -> Vec3 {
    shift.map_or(rgb, |shift| from_hsv(to_hsv(rgb) + shift))
}
