#!/usr/bin/env bash
# The papers' grids at the scale of two cores. Finished cells are skipped, so this can be stopped
# and run again at any time. Two runs with different seeds can share the results.
#
#   GUJI_NER_DATA=DIR [SEEDS="1 2 3 4 5"] benchmarks/papers.sh
#
# DIR/evahan2025 holds X_train.txt and X_dev.txt for X = A, B and C.
set -euo pipefail
data=${GUJI_NER_DATA:?set it to the folder that holds evahan2025}/evahan2025
results=${RESULTS:-$(dirname "$0")/results}
read -ra seeds <<<"${SEEDS:-1 2 3 4 5}"

# The bundled encoder needs 8 times the learning rate of a large one, so each paper's is multiplied
# by that. A batch of 16 is the same update as Hua and Xu's two batches of 8, and takes less time.
declare -A rate=([ablation]=1.6e-4 [schedulers]=4e-4)
study() {
  guji-ner study "$@" --backbone bundled --learning_rate "${rate[$1]}" --seeds "${seeds[@]}" \
    --num_train_epochs 2 --dropout 0 --per_device_train_batch_size 16 \
    --gradient_accumulation_steps 1 --save_strategy no --output "$results" >/dev/null
}
on() {
  local set=$1
  shift
  study "$@" --dataset "$set" --train "$data/${set}_train.txt" --dev "$data/${set}_dev.txt"
}

on B ablation --fast-crf
on C ablation --fast-crf --no-bilstm
on B schedulers
on A ablation --fast-crf --no-bilstm
study ablation --no-bilstm --dataset hybrid --drop-types NB NO NG \
  --train "$data/A_train.txt" "$data/B_train.txt" --dev "$data/B_dev.txt"
