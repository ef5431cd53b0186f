#!/bin/sh
# manual.sh PROGRAM OUTPUT: the gzipped manual page, made from the program's own help so that the two agree.
set -eu
program=$1
overview=$("$program" --help)

commands() {
    echo "$overview" | sed -n 's/^  \([a-z]*\( [a-z][a-z]*\)\{0,1\}\)  .*/\1/p' | while read -r name; do
        # shellcheck disable=SC2086 # a name may be two words
        "$program" $name --help
    done | sed 's/\\/\\e/g; s/-/\\-/g' | awk '
        /^Usage: / { print ".SS \"" substr($0, 8) "\""; next }
        /^  \\-/   { match($0, /^  [^ ]+( [A-Z=]+)? /)
                     print ".TP\n.B " substr($0, 3, RLENGTH - 3); $0 = substr($0, RLENGTH + 1) }
        /./        { sub(/^ +/, ""); print "\\&" $0 }'
}

page=$(
    cat <<END
.TH ROCETUNE 1 "" "$("$program" --version)" "User Commands"
.nh
.ad l
.SH NAME
rocetune \\- tune ECN, DCQCN and communication scheduling for RoCE training clusters
.SH SYNOPSIS
.B rocetune
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
Given a fabric and a training job, rocetune searches their settings on a fluid simulator, confirms the best on
packets, and says what to change, or to change nothing. Every figure is simulated.
.PP
Start with \\fBinit\\fR, which writes a scenario, and then run \\fBtune\\fR. Results go to standard output, and
progress and warnings to standard error.
.SH COMMANDS
$(commands)
.SH EXIT STATUS
$(echo "$overview" | sed -n 's/^Exit status: //p')
.SH FILES
.TP
.I rocetune.db
The trial database, unless \\fB\\-\\-db\\fR names another.
.TP
.I PREFIX/share/rocetune/examples
Scenarios to start from. The prefix is /usr for the package.
.TP
.I PREFIX/share/doc/rocetune/docs
The manual: a tutorial, the scenario format, the model and its limits.
END
)
printf '%s\n' "$page" | gzip -9n >"$2"
