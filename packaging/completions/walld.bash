# shellcheck shell=bash
# Completes walld and wallctl. The program itself prints the candidates, each as a word, a tab and its help.

# Sets `words` to those up to the cursor, without their quotes. bash splits at = and : too, so those are joined again.
_walld_words() {
  local index part line=${COMP_LINE:0:COMP_POINT} is_apart
  words=()
  for ((index = 0; index <= COMP_CWORD; index++)); do
    [[ $line == [[:space:]]* ]] && is_apart=1 || is_apart=$((index == 0))
    line=${line#"${line%%[![:space:]]*}"}
    ((index < COMP_CWORD)) && part=${COMP_WORDS[index]} || part=$line
    line=${line#"$part"}
    if [[ $part == [\'\"]* ]]; then
      part=${part//${part:0:1}/}
    else
      part=${part//\\/}
    fi
    if ((is_apart)); then words+=("$part"); else words[-1]+=$part; fi
  done
}

_walld() {
  local word words typed kept variable='' expanded=''
  _walld_words
  typed=${words[-1]}
  # bash replaces only the part after the last = or :.
  kept=${typed%"${2//\\/}"}
  if [[ ${COMP_WORDS[COMP_CWORD]} != \'* && $typed =~ ^(\$\{?([A-Za-z_][A-Za-z0-9_]*)\}?)/ ]]; then
    variable=${BASH_REMATCH[1]}
    expanded=${!BASH_REMATCH[2]%/}
    words[-1]=$expanded${typed#"$variable"}
  fi
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == */ ]]; then compopt -o nospace 2>/dev/null; fi
    word=${word#"$expanded"}
    word=${word#"$kept"}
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
    COMPREPLY+=("$variable$word")
  done < <(WALLD_COMPLETE=fish "$1" -- "${words[@]}" 2>/dev/null)
}

complete -F _walld walld wallctl
