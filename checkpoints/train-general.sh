#!/usr/bin/env bash
# Trains one shipped general network: checkpoints/train-general.sh BOARD PLAYERS. Run it again to go on after a break.
set -euo pipefail
board=${1:-} players=${2:-}

case $board-$players in
  ludo-2) rules=mobile width=96 games=300000 ;;
  ludo-3) rules=mobile width=96 games=150000 ;;
  ludo-4) rules=mobile width=96 games=90000 ;;
  danish-2 | german-2) rules=$board width=64 games=120000 ;;
  danish-3 | german-3) rules=$board width=64 games=70000 ;;
  danish-4 | german-4) rules=$board width=64 games=50000 ;;
  *) echo "usage: checkpoints/train-general.sh ludo|danish|german 2|3|4" >&2; exit 2 ;;
esac

"${LUDO:-ludo}" train --resume --out "runs/any-$board-$players" --rules "$rules" --random-rules --players "$players" \
  --widths "$width,32,32" --games "$games" --seed 1 --monitor-games 0 --no-benchmark
