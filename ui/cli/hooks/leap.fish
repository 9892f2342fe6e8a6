# Shows this shell's commands to Leap while Record is on. In ~/.config/fish/config.fish:
#   leap shell-init fish | source
function __leap_send --on-event fish_preexec
    if test -n "$fish_private_mode"; or string match -qr '^(\s|$)' -- "$argv[1]"
        return 0
    end
    # sh puts it in the background, because a job of fish's own would change $last_pid.
    # The command is cut to what a pipe holds, which is more than Leap keeps.
    string sub -l 4097 -- "$argv[1]" | /bin/sh -c 'exec 3<&0; "$0" shell-hook ran fish "$1" <&3 &' '@LEAP@' $fish_pid >/dev/null 2>&1
    return 0
end
