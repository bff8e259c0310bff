//! `wallctl set` and `wallctl adjust`, whose flags become the options of a call.

use anyhow::Result;
use walld_base::options::{Adjustment, Fit};
use walld_base::text;

use super::arguments::{AdjustArgs, SetArgs};
use crate::cli::keys::KeyArgs;
use crate::cli::{lookup, start};
use crate::dbus::{CallOptions, Client};
use crate::setup;

pub async fn set(client: &Client, outputs: &[String], args: SetArgs) -> Result<()> {
    let mut options = framing_options(args.fit, args.adjustments);
    options.extend(args.transition.into_options());
    let others = [
        ("span", (args.span || args.no_span).then_some(args.span.into())),
        ("folder", std::env::current_dir().ok().map(|folder| text::of_path(folder).into())),
        ("shuffle", args.shuffle.then_some(true.into())),
        ("every", args.every.map(Into::into)),
        ("recursive", args.recursive.then_some(true.into())),
        ("per_output", args.per_output.then_some(true.into())),
    ];
    options.extend(others.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    start::service(client).await?;
    match (args.playlist, args.random) {
        (Some(playlist), _) => client.daemon.set_playlist(&playlist, outputs, &options).await?,
        (None, Some(folder)) => client.daemon.set_random(&folder, outputs, &options).await?,
        (None, None) => client.daemon.set(&args.scene.unwrap_or_default(), outputs, &options).await?,
    }
    if let Some(problem) = setup::describe_missing(client.connection(), || lookup::user_config().layer).await {
        eprintln!("wallctl: the choice is saved, but {problem}");
    }
    Ok(())
}

pub async fn adjust(client: &Client, outputs: &[String], args: AdjustArgs) -> Result<()> {
    let mut options = framing_options(args.fit, args.adjustments);
    options.insert("reset".into(), args.reset.into());
    Ok(client.daemon.adjust(outputs, &options).await?)
}

fn framing_options(fit: Option<Fit>, adjustments: KeyArgs<Adjustment>) -> CallOptions {
    let mut options = adjustments.into_options();
    options.extend(fit.map(|fit| ("fit".into(), text::variant_name(&fit).into())));
    options
}
