//! The answer to a request that has failed, which the page shows as it is.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub struct Failure(pub StatusCode, pub String);

impl Failure {
    pub fn not_found() -> Self {
        Self(StatusCode::NOT_FOUND, "there is no such file".into())
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, format!("{:#}", error.into()))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
