//! Generates a man page from the help of a command line.

use clap::{Arg, Command};

const FOOTER: &str = r".SH FILES
.TP
~/.config/walld/config.toml
The settings. walld reads them again whenever they are saved.
.TP
~/.config/walld/scenes/
Scene folders, packages, pictures, videos and shaders.
.TP
~/.local/state/walld/state.json
What was chosen with wallctl.
.SH EXIT STATUS
0 when done, 1 when failed and 2 for wrong usage.
.SH SEE ALSO
.BR walld (1),
.BR wallctl (1),
and the manual in /usr/share/doc/walld or in the docs folder of the source.
";

pub fn man_page(command: &mut Command) -> String {
    command.build();
    let name = command.get_name().to_owned();
    let title = name.to_uppercase();
    let about = about(command);
    let usage = usage(command);
    let options: String = command.get_arguments().filter_map(describe_option).collect();
    let subcommands = describe_subcommands(command);
    format!(
        ".TH {title} 1 \"\" walld\n.ad l\n\
         .SH NAME\n{name} \\- {about}\n\
         .SH SYNOPSIS\n{usage}\n\
         .SH OPTIONS\n{options}\
         .SH COMMANDS\n{subcommands}{FOOTER}"
    )
}

fn describe_subcommands(parent: &mut Command) -> String {
    parent
        .get_subcommands_mut()
        .filter(|command| command.get_name() != "help" && !command.is_hide_set())
        .map(describe_subcommand)
        .collect()
}

/// Leaves out the options that every command has, which the page lists once at its top.
fn describe_subcommand(command: &mut Command) -> String {
    if command.has_subcommands() {
        return describe_subcommands(command);
    }
    let usage = usage(command);
    let own_options = command.get_arguments().filter(|option| !option.is_global_set() && option.get_id() != "help");
    let options: String = own_options.filter_map(describe_option).collect();
    format!(".TP\n\\fB{usage}\\fR\n{}\n.RS\n{options}.RE\n", about(command))
}

/// Returns `None` if there is nothing to say about the option.
fn describe_option(option: &Arg) -> Option<String> {
    let mut sentences = Vec::new();
    if let Some(help) = option.get_help() {
        sentences.push(help.to_string());
    }
    if option.get_action().takes_values() {
        let values: Vec<_> = option.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !values.is_empty() {
            sentences.push(format!("One of: {}", values.join(", ")));
        }
        if let Some(default) = option.get_default_values().first() {
            sentences.push(format!("Default: {}", default.display()));
        }
    }
    if sentences.is_empty() {
        return None;
    }
    Some(format!(".TP\n{}\n{}\n", escape(&option.to_string()), escape(&sentences.join(". "))))
}

fn usage(command: &mut Command) -> String {
    escape(command.render_usage().to_string().trim_start_matches("Usage: "))
}

fn about(command: &Command) -> String {
    escape(&command.get_about().unwrap().to_string())
}

/// Escapes hyphens for roff, and removes Markdown's backticks.
fn escape(text: &str) -> String {
    text.replace('-', "\\-").replace('`', "")
}
