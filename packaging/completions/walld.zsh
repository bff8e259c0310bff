#compdef walld wallctl
# The program itself prints the candidates, each as a word, a tab and its help.

local line
local -a folders others
for line in ${(f)"$(WALLD_COMPLETE=fish $words[1] -- "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
  line=${${${line//\\/\\\\}//:/\\:}/$'\t'/:}
  [[ $line == */ ]] && folders+=($line) || others+=($line)
done
[[ $PREFIX == */* ]] && { _files; return }
_describe values others -- folders -S ''
