//! Lets in only the user who started the picker, and keeps what strangers have written from running in its page.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

/// With trusted types required and no policy for them, no text can become markup even by mistake.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

pub struct Guard {
    host: String,
    /// The first part of every path. A cookie would also go to the servers of other users, since it ignores the port.
    token: String,
}

impl Guard {
    pub fn new(address: SocketAddr) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)?;
        Ok(Self { host: address.to_string(), token: format!("{:032x}", u128::from_ne_bytes(bytes)) })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    /// `Host` gives away a site whose name resolves to this machine, and `Origin` a page of another site.
    fn admits(&self, request: &Request) -> bool {
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        let (headers, own_origin) = (request.headers(), format!("http://{}", self.host));
        bool::from(token.as_bytes().ct_eq(self.token.as_bytes()))
            && headers.get(header::HOST).is_some_and(|host| *host == self.host)
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == own_origin)
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = if guard.admits(&request) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "Open the address that `wallctl ui` has printed.").into_response()
    };
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}
