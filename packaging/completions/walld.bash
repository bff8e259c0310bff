# shellcheck shell=bash
# Completes walld and wallctl. The program itself prints the candidates, each as a word, a tab and its help.

_walld() {
  local word words=("${COMP_WORDS[@]:0:COMP_CWORD}") typed=${2//\\/}
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == */ ]]; then compopt -o nospace 2>/dev/null; fi
    # A scene's name is untrusted, so it is escaped for the kind of quote that the user has opened.
    if [[ ${COMP_WORDS[COMP_CWORD]} == \'* ]]; then
      word=${word//\'/\'\\\'\'}
    elif [[ ${COMP_WORDS[COMP_CWORD]} == \"* ]]; then
      [[ $word != *[\"\$\`\\!]* ]] || continue
    elif [[ $word == \~/* ]]; then
      printf -v word '%s%q' "${word:0:2}" "${word:2}"
    else
      printf -v word %q "$word"
    fi
    COMPREPLY+=("$word")
  done < <(WALLD_COMPLETE=fish "$1" -- "${words[@]}" "$typed" 2>/dev/null)
}

complete -F _walld walld wallctl
