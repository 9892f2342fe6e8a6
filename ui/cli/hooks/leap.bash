# Shows this shell's commands to Leap while Record is on. In ~/.bashrc:
#   eval "$(leap shell-init bash)"
# It keeps to bash 3.2, which a Mac has, and sets no trap: commands are read from the history.
__leap_path='@LEAP@'
__leap_seen=${__leap_seen-unknown}

# Notes the newest entry of the history as a prompt is shown. It may be an old one, or another shell's.
__leap_note() {
	local status=$?
	__leap_seen=$(HISTTIMEFORMAT='' builtin history 1) || :
	return "$status"
} 2>/dev/null

# Sends the entry that has been added since, in the background.
__leap_send() {
	local status=$?
	(
		{
			entry=$(HISTTIMEFORMAT='' builtin history 1)
			[[ $__leap_seen != unknown && $entry != "$__leap_seen" ]] || exit 0
			entry=${entry#*[0-9][ *] }
			[[ -z $entry || $entry == [[:space:]]* ]] || builtin printf %s "$entry" | "$__leap_path" shell-hook ran bash "$$"
		} &
	) </dev/null >/dev/null || :
	return "$status"
} 2>/dev/null

# The prompt's variables name the hooks through these, so a child shell that inherits only the former calls nothing.
# "&& :" hands on the status without setting off an ERR trap.
__leap_note=__leap_note __leap_send=__leap_send

# shellcheck disable=SC2016,SC2178,SC2128,SC2179 # they are expanded at each prompt, and PROMPT_COMMAND may be a string or an array
if [[ $- == *i* ]]; then
	if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && shopt -q promptvars; then
		[[ ${PS0-} == *__leap_send* ]] || PS0=${PS0-}'$(${__leap_send-})'
	elif [[ ${PROMPT_COMMAND-} != *__leap_send* ]]; then # once the command has ended
		PROMPT_COMMAND='${__leap_send-} && :'$'\n'${PROMPT_COMMAND-}
	fi
	if [[ ${PROMPT_COMMAND[*]-} == *__leap_note* || ${precmd_functions[*]-} == *__leap_note* ]]; then
		:
	elif [[ -n ${bash_preexec_imported-}${__bp_imported-} ]]; then # bash-preexec must come last itself
		precmd_functions+=(__leap_note)
	elif [[ -n ${PROMPT_COMMAND[1]-} ]]; then
		PROMPT_COMMAND+=('${__leap_note-} && :')
	else
		PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}'${__leap_note-} && :'
	fi
fi
