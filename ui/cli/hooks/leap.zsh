# Shows this shell's commands to Leap while Record is on, and the likely next one as ghost text. In ~/.zshrc:
#   eval "$(leap shell-init zsh)"
typeset -g __leap_path='@LEAP@'
typeset -g __leap_fd=${__leap_fd-} __leap_reply= __leap_ghost= __leap_guess= __leap_typed=
typeset -ga __leap_previous __leap_guesses

# preexec's copy of the line has lost its leading space under HIST_REDUCE_BLANKS.
__leap_note() {
	__leap_typed=$1
	return 0
}

__leap_send() {
	emulate -L zsh
	local typed=$__leap_typed
	__leap_typed=
	__leap_drop
	[[ -n $1 && $typed == [^[:space:]]* ]] || return 0
	__leap_previous=("${__leap_previous[-1]-}" "$1")
	( builtin print -rn -- "$1" | "$__leap_path" shell-hook ran zsh $$ &! ) </dev/null &>/dev/null
	return 0
}

# Forgets the guesses, and stops waiting for any.
__leap_drop() {
	emulate -L zsh
	if [[ -n $__leap_fd ]]; then
		zle -F $__leap_fd
		exec {__leap_fd}<&-
	fi 2>/dev/null
	__leap_fd= __leap_reply= __leap_guesses=()
}

# Asks once for each prompt. Each guess says how much of it must be typed, so no key leaves the shell.
__leap_ask() {
	emulate -L zsh
	__leap_drop
	(( ! $+functions[_zsh_autosuggest_start] )) || return 0
	exec {__leap_fd}< <(exec 2>/dev/null; builtin print -rn -- "${(pj:\0:)__leap_previous}" | "$__leap_path" shell-hook next zsh $$)
	zle -F $__leap_fd __leap_receive
	return 0
}

__leap_receive() {
	emulate -L zsh
	local part reply=$__leap_reply
	if sysread -s 65536 -i $1 part 2>/dev/null; then
		__leap_reply+=$part
		return 0
	fi
	__leap_drop
	__leap_guesses=(${(M)${(f)reply}:#*$'\t'*})
	if (( $#__leap_guesses )); then
		zle __leap_draw
		zle -R
	fi
	return 0
}

__leap_clear() {
	emulate -L zsh
	[[ -n $__leap_ghost ]] || return 0
	[[ $POSTDISPLAY != "$__leap_ghost" ]] || POSTDISPLAY=
	region_highlight=(${region_highlight:#*memo=leap})
	__leap_ghost=
}

__leap_finish() {
	__leap_drop
	__leap_clear
}

__leap_draw() {
	emulate -L zsh
	__leap_clear
	[[ $CONTEXT == start && -z $POSTDISPLAY ]] && (( CURSOR == $#BUFFER )) || return 0
	local guess
	for guess in ${(M)__leap_guesses:#*$'\t'"$BUFFER"?*}; do
		if [[ $BUFFER == "${guess%%$'\t'*}"* ]]; then
			__leap_guess=${guess#*$'\t'}
			__leap_ghost=${__leap_guess#"$BUFFER"}
			POSTDISPLAY=$__leap_ghost
			region_highlight+=("$#BUFFER $(( $#BUFFER + $#POSTDISPLAY )) ${LEAP_GHOST_STYLE:-fg=8} memo=leap")
			break
		fi
	done
	return 0
}

# Takes the ghost text into the line, or else does what the key did before.
__leap_accept() {
	if [[ -n $__leap_ghost && $__leap_guess == "$BUFFER"?* ]] && (( CURSOR == ${#BUFFER} )); then
		BUFFER=$__leap_guess
		CURSOR=${#BUFFER}
		__leap_clear
	else
		zle "${WIDGET#__leap_accept_}" -w
	fi
}

() {
	emulate -L zsh
	[[ -o interactive ]] || return 0
	autoload -Uz add-zsh-hook add-zle-hook-widget is-at-least
	add-zsh-hook zshaddhistory __leap_note
	add-zsh-hook preexec __leap_send
	[[ $options[zle] == on && $TERM != dumb ]] && is-at-least 5.9 && zmodload zsh/zle && zmodload -F zsh/system b:sysread || return 0
	add-zsh-hook precmd __leap_ask
	zle -N __leap_draw
	add-zle-hook-widget line-pre-redraw __leap_draw
	add-zle-hook-widget line-finish __leap_finish
	local map key old
	for map in emacs viins; do
		for key in '^[[C' '^[OC' '^[[F' '^[OF' '^[[4~' '^[[8~'; do # Right and End, as terminals send them
			old=${"$(bindkey -M $map $key)"#* }
			[[ $old != (__leap_*|\"*) ]] || continue
			[[ $old != undefined-key ]] || old=${${${(M)key:#*C}:+forward-char}:-end-of-line}
			zle -N __leap_accept_$old __leap_accept
			bindkey -M $map $key __leap_accept_$old
		done
	done
} 2>/dev/null
