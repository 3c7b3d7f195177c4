#!/usr/bin/env bash
# Trains one shipped network for other rules than classic, into runs/: checkpoints/train-general.sh BOARD|PRESET PLAYERS.
# Run it again to go on after a break.
set -euo pipefail
game=${1:-} players=${2:-} ludo=${LUDO:-ludo}

name=any-$game-$players random_rules=yes
if [ "$game" = stars ] || [ "$game" = mobile ]; then
  name=$game-$players random_rules=
fi
stages=0 run=

# Trains on from the stage before, if there is one.
stage() {
  stages=$((stages + 1))
  "$ludo" train --resume --players "$players" --monitor-games 0 --no-benchmark ${random_rules:+--random-rules} \
    ${run:+--init "$run"} --out "runs/$name-$stages" "$@"
  run=runs/$name-$stages
}

# from_scratch RULES WIDTH GAMES
from_scratch() {
  stage --rules "$1" --widths "$2,32,32" --games "$3" --seed 1
}

# in_teams PRESET GAMES. Few of the rules drawn at random have teams, but a stage's own rules are drawn far more often.
in_teams() {
  printf 'preset = "%s"\nteams = true\n' "$1" >"runs/$name-teams.toml"
  stage --rules "runs/$name-teams.toml" --games "$2" --seed 2 --learning-rate 0.003 --first-lambda 0.8 --lambda 0.7
}

# far_from_presets RULES GAMES. Most of its games have every option drawn.
far_from_presets() {
  stage --rules "$1" --games "$2" --seed 3 --learning-rate 0.003 --drawn-share 0.8
}

compact=
case $game-$players in
  stars-2 | mobile-2) from_scratch "$game" 96 300000 ;;
  stars-3) from_scratch stars 96 167000; compact=yes ;;
  stars-4) from_scratch stars 96 231000; compact=yes ;;
  mobile-3) from_scratch mobile 96 105000; compact=yes ;;
  mobile-4) from_scratch mobile 96 138000; compact=yes ;;
  ludo-2) from_scratch mobile 96 300000 ;;
  ludo-3)
    from_scratch mobile 96 150000
    far_from_presets casual 500000
    ;;
  ludo-4)
    from_scratch mobile 96 90000
    in_teams classic 100000
    far_from_presets "runs/$name-teams.toml" 250000
    # Games of sprint are short, so they were few of the positions.
    stage --rules sprint --games 80000 --seed 4 --learning-rate 0.001 --drawn-share 0.5
    ;;
  danish-2 | german-2) from_scratch "$game" 64 120000 ;;
  danish-3) from_scratch danish 64 70000 ;;
  danish-4)
    from_scratch danish 64 50000
    far_from_presets danish 150000
    ;;
  german-3) from_scratch german 64 70000; compact=yes ;;
  german-4)
    from_scratch german 64 50000
    in_teams german 40000
    compact=yes
    ;;
  *) echo "usage: checkpoints/train-general.sh ludo|danish|german|stars|mobile 2|3|4" >&2; exit 2 ;;
esac

"$ludo" export "$run" ${compact:+--compact} --out "runs/$name.safetensors"
