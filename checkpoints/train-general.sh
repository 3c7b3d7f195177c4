#!/usr/bin/env bash
# Trains one shipped network for other rules than classic: checkpoints/train-general.sh BOARD|PRESET PLAYERS.
# Run it again to go on after a break.
set -euo pipefail
game=${1:-} players=${2:-}

rules=$game team_games=0
case $game-$players in
  stars-2 | mobile-2) width=96 games=300000 ;;
  ludo-2) rules=mobile width=96 games=300000 ;;
  ludo-3) rules=mobile width=96 games=150000 ;;
  ludo-4) rules=mobile width=96 games=90000 team_games=100000 team_preset=classic ;;
  danish-2 | german-2) width=64 games=120000 ;;
  danish-3 | german-3) width=64 games=70000 ;;
  danish-4) width=64 games=50000 ;;
  german-4) width=64 games=50000 team_games=40000 team_preset=german ;;
  *) echo "usage: checkpoints/train-general.sh ludo|danish|german 2|3|4, or stars|mobile 2" >&2; exit 2 ;;
esac

train() {
  "${LUDO:-ludo}" train --resume --players "$players" --monitor-games 0 --no-benchmark "$@"
}

from_scratch=(--rules "$rules" --widths "$width,32,32" --games "$games" --seed 1)
if [ "$game" = stars ] || [ "$game" = mobile ]; then
  train --out "runs/$game-$players" "${from_scratch[@]}"
  exit
fi

run=runs/any-$game-$players
train --out "$run" --random-rules "${from_scratch[@]}"

# Few of the rules drawn at random have teams. A second stage names them as its own rules, which are drawn far more often.
if [ "$team_games" -gt 0 ]; then
  printf 'preset = "%s"\nteams = true\n' "$team_preset" >"$run-teams.toml"
  train --out "$run-teams" --init "$run" --random-rules --rules "$run-teams.toml" --games "$team_games" --seed 2 \
    --learning-rate 0.003 --first-lambda 0.8 --lambda 0.7
fi
