# shellcheck shell=bash
# Completion for rocetune. It reads the program's own help, and falls back on file names.

_rocetune_candidates() {
    local program=$1 current=$2 previous=$3
    local commands name=("${COMP_WORDS[1]}")
    commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\( [a-z][a-z]*\)\{0,1\}\)  .*/\1/p')
    if [[ $COMP_CWORD -eq 1 ]]; then
        cut -d ' ' -f 1 <<<"$commands" | uniq
        return
    elif [[ $commands == *$'\n'"${name[0]} "* && $COMP_CWORD -eq 2 ]]; then
        awk -v family="${name[0]}" '$1 == family { print $2 }' <<<"$commands"
        return
    elif [[ $commands == *$'\n'"${name[0]} "* ]]; then
        name+=("${COMP_WORDS[2]}")
    fi
    # An option's choices follow its last colon, and may go on in the next line.
    "$program" help "${name[@]}" 2>/dev/null | awk -v current="$current" -v previous="$previous" '
        /^  --/ { is_chosen = $1 == previous; if (current ~ /^-/) print $1 }
        is_chosen && current !~ /^-/ {
            sub(/ \(default: .*/, ""); sub(/.*: /, "")
            if ($0 ~ /^ *[a-z0-9-]+(, [a-z0-9-]+)*,?$/ && ($0 ~ /,/ || $0 ~ /^ /)) { gsub(/,/, ""); print }
        }'
}

_rocetune() {
    mapfile -t COMPREPLY < <(compgen -W "$(_rocetune_candidates "$@")" -- "$2")
}

complete -o default -F _rocetune rocetune
