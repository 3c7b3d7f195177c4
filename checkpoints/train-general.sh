#!/usr/bin/env bash
# Trains one shipped network for other rules than classic, into runs/: checkpoints/train-general.sh BOARD|PRESET PLAYERS.
# Run it again to go on after a break.
set -euo pipefail
game=${1:-} players=${2:-} ludo=${LUDO:-ludo}

rules=$game team_games=0 drawn_games=0 compact=
case $game-$players in
  stars-2 | mobile-2) width=96 games=300000 ;;
  stars-3) width=96 games=167000 compact=yes ;;
  stars-4) width=96 games=231000 compact=yes ;;
  mobile-3) width=96 games=105000 compact=yes ;;
  mobile-4) width=96 games=138000 compact=yes ;;
  ludo-2) rules=mobile width=96 games=300000 ;;
  ludo-3) rules=mobile width=96 games=150000 drawn_games=500000 drawn_rules=casual ;;
  ludo-4) rules=mobile width=96 games=90000 team_games=100000 team_preset=classic drawn_games=250000 ;;
  danish-2 | german-2) width=64 games=120000 ;;
  danish-3) width=64 games=70000 ;;
  danish-4) width=64 games=50000 drawn_games=150000 drawn_rules=danish ;;
  german-3) width=64 games=70000 compact=yes ;;
  german-4) width=64 games=50000 team_games=40000 team_preset=german compact=yes ;;
  *) echo "usage: checkpoints/train-general.sh ludo|danish|german|stars|mobile 2|3|4" >&2; exit 2 ;;
esac

train() {
  "$ludo" train --resume --players "$players" --monitor-games 0 --no-benchmark "$@"
}

from_scratch=(--rules "$rules" --widths "$width,32,32" --games "$games" --seed 1)
if [ "$game" = stars ] || [ "$game" = mobile ]; then
  name=$game-$players
else
  name=any-$game-$players
  from_scratch+=(--random-rules)
fi
run=runs/$name
train --out "$run" "${from_scratch[@]}"

# Few of the rules drawn at random have teams. A second stage names them as its own rules, which are drawn far more often.
if [ "$team_games" -gt 0 ]; then
  printf 'preset = "%s"\nteams = true\n' "$team_preset" >"$run-teams.toml"
  train --out "$run-teams" --init "$run" --random-rules --rules "$run-teams.toml" --games "$team_games" --seed 2 \
    --learning-rate 0.003 --first-lambda 0.8 --lambda 0.7
  drawn_rules=$run-teams.toml
  run=$run-teams
fi

# The stages so far stay near the presets. The last one draws every option in most of its games.
if [ "$drawn_games" -gt 0 ]; then
  train --out "$run-drawn" --init "$run" --random-rules --rules "$drawn_rules" --drawn-share 0.8 --games "$drawn_games" \
    --seed 3 --learning-rate 0.003
  run=$run-drawn
fi

"$ludo" export "$run" ${compact:+--compact} --out "runs/$name.safetensors"
