# Completes walld and wallctl. The program itself prints the candidates, each as a word, a tab and its help.

function __walld_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    # Only the shell knows its variables, so it completes a path that starts with one, as for an unknown command.
    if string match --quiet --regex '^\$\w+/' -- "$typed"
        complete --do-complete "__walld_no_command $typed"
        return
    end
    set typed (string unescape -- "$typed")
    WALLD_COMPLETE=fish $words[1] -- $words "$typed" 2>/dev/null
end

for program in walld wallctl
    complete --command $program --erase
    complete --command $program --no-files --keep-order --arguments '(__walld_complete)'
end
