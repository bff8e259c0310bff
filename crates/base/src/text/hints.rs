//! The parts of an error message that tell the user what to write instead.

/// Comparing is quadratic in the length, so only this much of a word is compared.
const MAX_COMPARED_CHARS: usize = 100;
/// A candidate is suggested only above this Jaro-Winkler similarity.
const MIN_SIMILARITY: f64 = 0.75;
const LONG_WORD_BYTES: usize = 7;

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

/// Returns the candidate that `word` is one slip of the fingers away from, or two in a long word. Letter case does not
/// count. Unlike [`suggestion`], this is sure enough to call a name wrong that might be deliberate.
pub fn near_miss<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(MAX_COMPARED_CHARS).collect();
    let max_distance = if word.len() < LONG_WORD_BYTES { 1 } else { 2 };
    let similar = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= max_distance);
    let distances = similar.map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate));
    distances.filter(|(distance, _)| *distance <= max_distance).min().map(|(_, nearest)| nearest)
}

/// Joins words as `a, b or c`.
pub fn alternatives(words: impl IntoIterator<Item = impl ToString>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| word.to_string()).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// Lists the names of the variants of `T`, as `"a", "b" or "c"`.
pub fn list_variants<T: clap::ValueEnum>() -> String {
    alternatives(T::value_variants().iter().map(|variant| format!("\"{}\"", variant_name(variant))))
}

/// Returns the name that a variant has on the command line and in the config.
pub fn variant_name(variant: &impl clap::ValueEnum) -> String {
    variant.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
