/// A window that fills an output, on the workspace in view.
#[derive(Debug, Clone, PartialEq)]
pub struct CoveringWindow {
    /// The connector.
    pub output: String,
    pub app_id: String,
    /// Or else it is maximized.
    pub is_fullscreen: bool,
}
