//! The parts of an error message that tell the user what to write instead.

/// Comparing is quadratic in the length, so only this much of a word is compared.
const MAX_COMPARED_CHARS: usize = 100;
/// A candidate is suggested only above this Jaro-Winkler similarity.
const MIN_SIMILARITY: f64 = 0.75;

/// Returns `; did you mean "…"?` with the candidate most like `word`, or an empty string if none is similar.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(MAX_COMPARED_CHARS).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity > MIN_SIMILARITY)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))
        .map_or_else(String::new, |(_, nearest)| format!("; did you mean \"{nearest}\"?"))
}

/// Lists the names of the variants of `T`, as `"a", "b" or "c"`.
pub fn list_variants<T: clap::ValueEnum>() -> String {
    let mut names: Vec<_> =
        T::value_variants().iter().map(|variant| format!("\"{}\"", variant_name(variant))).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

/// Returns the name that a variant has on the command line and in the config.
pub fn variant_name(variant: &impl clap::ValueEnum) -> String {
    variant.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
