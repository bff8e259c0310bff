//! `wallctl ui`, which serves the picker on the loopback address. It is a client of the D-Bus interface like any other.

mod app;
mod calls;
mod events;
mod failure;
mod files;
mod follow;
mod guard;
mod lifetime;
mod previews;
mod upload;

use std::io::{Write, stdout};
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use app::App;
use axum::routing::{get, post, put};
use axum::{Router, middleware};
use futures_lite::FutureExt;
use guard::Guard;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use walld_base::text::printable_block;

use super::start;
use crate::dbus::Client;

/// Returns a minute after the last page has closed, or on a signal.
pub fn run(opens_browser: bool) -> Result<()> {
    // Once this call has returned, zbus runs the connection on a thread of its own.
    let client = zbus::block_on(Client::connect())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(serve(client, opens_browser));
    // This drops the requests, and with them any unfinished upload, but waits for no thumbnail.
    runtime.shutdown_background();
    result
}

async fn serve(client: Client, opens_browser: bool) -> Result<()> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on the loopback address")?;
    let guard = Guard::new(listener.local_addr()?)?;

    // The page can say that the daemon is missing, while a launcher would show no error at all.
    warn_of(start::daemon(&client).await);
    let is_interrupted = interruption()?;
    writeln!(stdout(), "{}", guard.address())?;
    let redirect = opens_browser.then(|| write_redirect(&guard.address())).transpose()?;
    if let Some(redirect) = &redirect {
        warn_of(start::browser(redirect.path()));
    }

    let app = Arc::new(App::new(client));
    let server = async { Ok(axum::serve(listener, routes(app.clone(), guard)).await?) };
    let is_unwanted = async {
        app.lifetime.ended().or(is_interrupted).await;
        Ok(())
    };
    server.or(follow::daemon(app.clone())).or(is_unwanted).await
}

fn routes(app: Arc<App>, guard: Guard) -> Router {
    Router::new()
        .route("/{token}/", get(files::index))
        .route("/{token}/page/{*path}", get(files::page))
        .route("/{token}/icon.svg", get(files::icon))
        .route("/{token}/pictures/{key}/{part}", get(files::thumbnail))
        .route("/{token}/shown", get(files::shown))
        .route("/{token}/events", get(events::subscribe))
        .route("/{token}/call", post(calls::call))
        .route("/{token}/library", put(upload::add_to_library))
        .route("/{token}/property", put(upload::set_as_property))
        .layer(middleware::from_fn_with_state(app.clone(), app::keep_running))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check))
        .with_state(app)
}

/// Any user can read a browser's command line, so it is given a private file that leads on to the address.
fn write_redirect(address: &str) -> Result<NamedTempFile> {
    // A browser that is a snap, as Ubuntu's are, reads only the visible files of the home folder.
    let for_snaps = dirs::home_dir().filter(|home| home.join("snap").is_dir());
    let folder = for_snaps.or_else(dirs::runtime_dir).unwrap_or_else(std::env::temp_dir);
    let file = tempfile::Builder::new().prefix("walld-").suffix(".html").tempfile_in(&folder);
    let mut file = file.with_context(|| folder.display().to_string())?;
    writeln!(
        file,
        r#"<!doctype html><title>Wallpapers</title><meta http-equiv="refresh" content="0; url={address}">"#
    )?;
    Ok(file)
}

fn interruption() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        interrupt.recv().or(terminate.recv()).or(hangup.recv()).await;
    })
}

fn warn_of(result: Result<()>) {
    if let Err(error) = result {
        eprintln!("wallctl: {}", printable_block(&format!("{error:#}")));
    }
}
