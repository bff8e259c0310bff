//! A man page from the help of a command line.

use clap::{Arg, Command};

const ENDING: &str = r".SH FILES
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
    let (name, about) = (command.get_name().to_owned(), about(command));
    let (usage, options, commands) = (usage(command), options(command, true), commands(command));
    format!(
        ".TH {} 1 \"\" walld\n.ad l\n.SH NAME\n{name} \\- {about}\n.SH SYNOPSIS\n{usage}\n.SH OPTIONS\n{options}.SH COMMANDS\n{commands}{ENDING}",
        name.to_uppercase()
    )
}

fn commands(parent: &mut Command) -> String {
    let describe = |command: &mut Command| match command.has_subcommands() {
        true => commands(command),
        false => format!(".TP\n\\fB{}\\fR\n{}\n.RS\n{}.RE\n", usage(command), about(command), options(command, false)),
    };
    parent.get_subcommands_mut().filter(|command| command.get_name() != "help").map(describe).collect()
}

fn options(command: &Command, with_common: bool) -> String {
    let describe = |option: &Arg| {
        let values: Vec<_> = option.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        let takes_value = option.get_action().takes_values();
        let choice = (takes_value && !values.is_empty()).then(|| format!("One of: {}", values.join(", ")));
        let default = option
            .get_default_values()
            .first()
            .filter(|_| takes_value)
            .map(|value| format!("Default: {}", value.display()));
        let sentences: Vec<_> =
            option.get_help().map(ToString::to_string).into_iter().chain(choice).chain(default).collect();
        (!sentences.is_empty())
            .then(|| format!(".TP\n{}\n{}\n", escaped(&option.to_string()), escaped(&sentences.join(". "))))
    };
    let is_common = |option: &Arg| option.is_global_set() || option.get_id() == "help";
    command.get_arguments().filter(|option| with_common || !is_common(option)).filter_map(describe).collect()
}

fn usage(command: &mut Command) -> String {
    escaped(command.render_usage().to_string().trim_start_matches("Usage: "))
}

fn about(command: &Command) -> String {
    escaped(&command.get_about().unwrap().to_string())
}

fn escaped(text: &str) -> String {
    text.replace('-', "\\-").replace('`', "")
}
