//! Names the user's language as Wallpaper Engine does, since scripts and translated labels use the codes of a fixed list.

/// The first code of a language stands for all of its regions that have none of their own.
const CODES: &str = "en-us ar-sa be-by bg-bg cs-cz da-dk de-de el-gr es-es eu-es fa-ir fi-fi fr-fr he-il hu-hu id-id \
    it-it ja-jp ko-kr lt-lt nb-no nl-nl pl-pl pt-pt pt-br ro-ro ru-ru sk-sk sl-si sv-se th-th tr-tr uk-ua vi-vn \
    zh-chs zh-cht";

pub fn language_code() -> &'static str {
    let variables = ["LC_ALL", "LC_MESSAGES", "LANG"].iter();
    code_of(&variables.filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty()).unwrap_or_default())
}

fn code_of(locale: &str) -> &'static str {
    let locale = locale.split(['.', '@']).next().unwrap_or_default().to_ascii_lowercase();
    let (language, region) = match locale.split_once('_').unwrap_or((&locale, "")) {
        ("zh", "tw" | "hk" | "mo") => ("zh", "cht"),
        ("nn" | "no", region) => ("nb", region),
        other => other,
    };
    let of_language = || CODES.split(' ').filter(|code| code[..2] == *language);
    of_language().find(|code| code[3..] == *region).or(of_language().next()).unwrap_or("en-us")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_locale_gets_the_nearest_code_of_the_list() {
        let locales = "en_GB.UTF-8 de_AT@euro es_MX pt_BR pt_AO zh_CN.UTF-8 zh_HK nn_NO ja hi_IN C.UTF-8 ";
        let codes: Vec<_> = locales.split(' ').map(super::code_of).collect();
        assert_eq!(codes.join(" "), "en-us de-de es-es pt-br pt-pt zh-chs zh-cht nb-no ja-jp en-us en-us en-us");
    }
}
