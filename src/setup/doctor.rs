//! Prints what walld finds on this machine, and the remedy for whatever is off. It needs no daemon, and starts none.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use walld_av::page::find_browser;
use walld_base::text::printable;
use walld_display::{Capabilities, Event, WindowSystem};
use walld_render::DeviceProvider;

use super::{describe_missing, gnome, login, plasma, shell_to_extend};
use crate::config::Config;
use crate::dbus::{self, Client};
use crate::desktop::{self, DesktopEvent, DesktopKind};
use crate::power::{DesktopFlag, DesktopState, RuleSource};
use crate::systemd::{Manager, UNIT};

const SERVICES_TIMEOUT: Duration = Duration::from_secs(3);
const RUN_SETUP: &str = "Run `wallctl setup`";

#[derive(Default)]
struct Findings {
    lines: Vec<String>,
    is_wallpaper_unseen: bool,
}

impl Findings {
    fn add(&mut self, subject: &str, finding: impl AsRef<str>) {
        self.lines.push(format!("{:<18}{}", format!("{subject}:"), printable(finding.as_ref())));
    }

    fn add_with_remedy(&mut self, subject: &str, finding: impl AsRef<str>, remedy: &str) {
        self.add(subject, finding);
        self.add("  remedy", remedy);
    }

    /// The message must hold its own remedy.
    fn add_fatal(&mut self, subject: &str, message: impl AsRef<str>) {
        self.add(subject, message);
        self.is_wallpaper_unseen = true;
    }
}

/// Fails only if no wallpaper could be seen at all.
pub async fn doctor(config: &Config) -> Result<()> {
    let mut findings = Findings::default();
    let devices = DeviceProvider::default();
    devices.choose(|choice| choice.name.clone_from(&config.gpu));
    let capabilities = check_display(&devices, &mut findings);
    match Client::connect().await {
        Ok(client) => {
            check_integration(&client, config, &mut findings).await;
            check_service(&client, &mut findings).await;
            check_portal(&client, &mut findings).await;
        }
        Err(error) => findings.add_fatal("D-Bus", error.to_string()),
    }
    if let Some(capabilities) = capabilities {
        check_rules(config, &capabilities, &mut findings)?;
    }
    check_gpu(&devices, &mut findings);
    check_decoders(&mut findings);
    findings.add(
        "Web wallpapers",
        find_browser(config.browser.as_deref()).map_or_else(|advice| advice, |path| path.display().to_string()),
    );
    findings.lines.iter().try_for_each(|line| writeln!(stdout(), "{line}"))?;
    ensure!(!findings.is_wallpaper_unseen, "as things are, no wallpaper can be seen");
    Ok(())
}

fn check_display(devices: &DeviceProvider, findings: &mut Findings) -> Option<Capabilities> {
    let mut backend =
        desktop::connect().inspect_err(|error| findings.add_fatal("Desktop", format!("{error:#}"))).ok()?;
    let mut outputs = Vec::new();
    for event in backend.take_events() {
        match event {
            Event::Output(output) if !outputs.contains(&output.name) => outputs.push(output.name),
            Event::Gpu(address) => {
                walld_av::set_video_gpu(&address);
                devices.choose(|choice| choice.compositor = Some(address));
            }
            _ => {}
        }
    }
    let capabilities = backend.capabilities();
    let system = match capabilities.window_system {
        WindowSystem::LayerShell => "Wayland, with layer-shell",
        WindowSystem::KWin => "Wayland, with KWin",
        WindowSystem::Mutter => "Wayland, with Mutter",
        WindowSystem::X11 => "X11",
    };
    let name = std::env::var("XDG_CURRENT_DESKTOP").unwrap_or("unnamed".into());
    findings.add("Desktop", format!("{name}, on {system}"));
    findings.add("Outputs", outputs.join(", "));
    Some(capabilities)
}

async fn check_integration(client: &Client, config: &Config, findings: &mut Findings) {
    let (subject, bundle) = match shell_to_extend() {
        Some(DesktopKind::Gnome) => ("Extension", &gnome::EXTENSION),
        Some(DesktopKind::Plasma) => ("Plugin", &plasma::PLUGIN),
        _ => return,
    };
    match (describe_missing(client.connection(), || config.layer).await, bundle.installed()) {
        (Some(problem), _) => findings.add_fatal(subject, problem),
        (None, Some(folder)) if bundle.is_current() => findings.add(subject, folder.display().to_string()),
        (None, _) => findings.add_with_remedy(subject, "missing, or of another version of walld", RUN_SETUP),
    }
}

async fn check_service(client: &Client, findings: &mut Findings) {
    match client.status().await {
        Ok(status) => {
            findings.add("Daemon", "running");
            status.errors.iter().for_each(|error| findings.add("  error", error));
            // The rules have lines of their own.
            status
                .hints
                .iter()
                .filter(|hint| !hint.starts_with("the rule "))
                .for_each(|hint| findings.add("  hint", hint));
        }
        Err(error) => {
            let advice = error.advice(client.is_service_installed().await).unwrap_or("Start it by running `walld`");
            findings.add_with_remedy("Daemon", error.to_string(), advice);
        }
    }
    let manager = Manager::find(client.connection()).await;
    match &manager {
        None => findings.add("Unit", "not in use, since systemd is not on this session's bus"),
        Some(manager) if !manager.has_unit().await => findings.add_with_remedy("Unit", "not installed", RUN_SETUP),
        Some(manager) => {
            let state = manager.state().await;
            let finding = format!("{UNIT} is {state}");
            let journal = || (state == "failed").then(|| "`journalctl --user -u walld` says why".into());
            match manager.describe_obstacle().await.or_else(journal) {
                Some(remedy) => findings.add_with_remedy("Unit", finding, &remedy),
                None => findings.add("Unit", finding),
            }
        }
    }
    match login::describe(manager.as_ref(), DesktopKind::detect()).await {
        Some(starter) => findings.add("Start at login", starter),
        None => findings.add_with_remedy("Start at login", "none was found", RUN_SETUP),
    }
}

async fn check_portal(client: &Client, findings: &mut Findings) {
    if dbus::has_owner(client.connection(), "org.freedesktop.portal.Desktop").await {
        return findings.add("Dark and motion", "the settings portal");
    }
    let remedy = "Install xdg-desktop-portal. walld follows it once another program has started it";
    findings.add_with_remedy("Dark and motion", "not followed, since the settings portal is not running", remedy);
}

fn check_rules(config: &Config, capabilities: &Capabilities, findings: &mut Findings) -> Result<()> {
    for rule in RuleSource::list(&config.rules, config.idle.after > 0.0, &ask_services()?, capabilities) {
        let subject = format!("Rule {}", rule.rule);
        match rule.source {
            Ok(source) if rule.is_wanted => findings.add(&subject, source),
            Ok(source) => findings.add(&subject, format!("{source}, though the config does not use it")),
            Err(missing) => findings.add_with_remedy(&subject, format!("off, since {}", missing.cause), missing.remedy),
        }
    }
    Ok(())
}

/// Asks the system's services as the daemon would. One that does not answer in time counts as missing.
fn ask_services() -> Result<DesktopState> {
    let (sender, channel) = calloop::channel::channel();
    let mut event_loop = calloop::EventLoop::try_new()?;
    let note = |event, _: &mut (), (state, unheard): &mut (DesktopState, Vec<DesktopFlag>)| {
        let calloop::channel::Event::Msg(event) = event else { return };
        if let DesktopEvent::Flag(flag, is_set) = event {
            state.set(flag, is_set);
        }
        if let DesktopEvent::Flag(flag, _) | DesktopEvent::NoSource(flag) = event {
            unheard.retain(|other| *other != flag);
        }
    };
    event_loop.handle().insert_source(channel, note).map_err(|error| error.error)?;
    desktop::watch_services(sender)?;

    let mut state = DesktopState::default();
    let unheard = [[DesktopFlag::OnBattery, DesktopFlag::SessionLocked], DesktopFlag::POWER_SAVER].concat();
    unheard.iter().for_each(|&flag| state.lose_source(flag));
    let (mut progress, deadline) = ((state, unheard), Instant::now() + SERVICES_TIMEOUT);
    while !progress.1.is_empty() && Instant::now() < deadline {
        event_loop.dispatch(deadline.saturating_duration_since(Instant::now()), &mut progress)?;
    }
    Ok(progress.0)
}

fn check_gpu(devices: &DeviceProvider, findings: &mut Findings) {
    match devices.get() {
        Ok(gpu) if gpu.is_software() => {
            let remedy = "Install the Vulkan driver of your GPU (Debian: mesa-vulkan-drivers)";
            findings.add_with_remedy("GPU", devices.in_use().unwrap_or_default(), remedy);
        }
        Ok(gpu) => findings.add("GPU", gpu.name()),
        Err(error) => findings.add("GPU", format!("none, so only pictures and colours play: {error:#}")),
    }
}

fn check_decoders(findings: &mut Findings) {
    let codecs = walld_av::list_decoders().unwrap_or_else(|error| {
        findings.add("Video", error);
        Vec::new()
    });
    for codec in &codecs {
        let on = if codec.is_hardware { "in hardware" } else { "on the CPU" };
        let finding = codec.decoder.clone().map_or_else(|advice| advice, |name| format!("{name}, {on}"));
        findings.add(&format!("Video {}", codec.codec), finding);
    }
    if !codecs.is_empty() && codecs.iter().all(|codec| !codec.is_hardware) {
        findings
            .add("  remedy", "To decode in hardware, install gstreamer1.0-plugins-bad and your GPU's VA-API driver");
    }
}
