# shellcheck shell=bash disable=SC2154  # _hiperr_commands is among the tables
# Bash completion for hiperr. The build appends the tables of commands, flags and values.

_hiperr_offer() {
  [[ $1 == -W ]] || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
}

# $1 is what the help calls the value.
_hiperr_offer_value() {
  case $1 in
    FILE | PATH) _hiperr_offer -f ;;
    DIR) _hiperr_offer -d ;;
    MODE) _hiperr_offer -W 'native legacy sticky' ;;
    LEVEL) _hiperr_offer -W 'off diffs errors calls' ;;
    SEVERITY) _hiperr_offer -W 'error warning' ;;
    SIZE) _hiperr_offer -W device ;;
    *) COMPREPLY=() ;;
  esac
}

# Completes the command that hiperr is to run, which starts at word $1.
_hiperr_program() {
  if declare -F _command_offset >/dev/null; then
    _command_offset "$1"
  elif (($1 == COMP_CWORD)); then
    _hiperr_offer -c
  else
    _hiperr_offer -f
  fi
}

_hiperr() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} flags='' at=2
  # Bash makes three words of --mode=sticky.
  [[ $word == = ]] && word=''
  if ((COMP_CWORD == 1)); then
    _hiperr_offer -W "$_hiperr_commands"
    return
  fi

  while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} == -* && ${COMP_WORDS[at]} != -- ]]; do
    if _hiperr_value_of "${COMP_WORDS[at++]}" || [[ ${COMP_WORDS[at]} == = ]]; then
      [[ ${COMP_WORDS[at]} == = ]] && ((at++))
      while [[ ${COMP_WORDS[at + 1]-} == [:@] ]]; do ((at += 2)); done
      ((at++ >= COMP_CWORD)) && return
    fi
  done

  if [[ $word == -* && ($at == "$COMP_CWORD" || $command == report) ]]; then
    _hiperr_flags_of "$command"
    _hiperr_offer -W "$flags"
  elif [[ $command == report ]]; then
    _hiperr_offer -d
  else
    [[ ${COMP_WORDS[at]} == -- ]] && ((at++))
    _hiperr_program "$at"
  fi
}

complete -F _hiperr hiperr
