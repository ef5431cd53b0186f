#!/bin/sh
# hosts.sh FOLDER: runs the script on its input on each practice host, as `clush -w HOSTS sh` would on real ones.
# A host is the folder FOLDER/hosts/NAME, which has its /sys and a `uname` of its own.
# FOLDER/NAME.fault holds: down|hang|lose [read] [always]. It spoils the next script that writes to it, or reads.
set -u
folder=$(cd "${1:?usage: hosts.sh FOLDER}" && pwd) || exit 2
script=$(cat)

take_fault() {
    [ -e "$folder/$1.fault" ] || return 0
    words=$(cat "$folder/$1.fault")
    case $kind:$words in
    write:*read*) return 0 ;;
    write:* | read:*read*) echo "${words%% *}" ;;
    *) return 0 ;;
    esac
    case $words in
    *always*) ;;
    *) rm "$folder/$1.fault" ;;
    esac
}

result=0
for host in "$folder"/hosts/*; do
    name=${host##*/}
    case $script in
    *"$name|"*) kind="write" ;; # only a script that writes names its hosts
    *) kind="read" ;;
    esac
    fault=$(take_fault "$name")
    echo "$kind" >>"$folder/$name.log"
    if [ "$fault" = down ]; then
        echo "ssh: connect to host $name: No route to host" >&2
        result=255
        continue
    fi
    output=$(printf '%s\n' "$script" | PATH=$host/bin:$PATH SYSFS=$host/sys MLXCONFIG=$host/bin/mlxconfig sh) || result=$?
    # These come after the work is done, which is the harder case.
    [ "$fault" != hang ] || sleep 600
    [ "$fault" = lose ] || printf '%s\n' "$output" | sed "s/^/$name: /"
done
exit $result
