#!/usr/bin/env bash
# Files as their authors published them.
if [[ -z ${NN_TEST_DATA:-} ]]; then
    echo 'skipped: NN_TEST_DATA is not set'
    exit 77
fi
data=$(realpath "$NN_TEST_DATA")/csv
source "$(dirname "$0")/common.sh"

# learns FILE ROWS SCORE LEAST: it trains, scores, and predicts a row for each row.
learns() {
    run train "$data/$1" --hidden 8 --holdout 0 -o m.snn
    run train "$data/$1"
    holds out "rows      $2,"
    is_true "$(score "$3") >= $4"
    equal "$("$tabular" predict m.snn "$data/$1" 2>/dev/null | wc -l)" $(($2 + 1))
}

test_iris() {
    learns iris.csv 150 accuracy 0.85
}

test_abalone() {
    learns abalone.csv 4177 'R^2' 0.5
    holds out '"column 1": 3 values'
}

test_breast_cancer() {
    learns breast-cancer-wisconsin.data 699 accuracy 0.93
    holds err '"column 1" is left out' 'missing cells in "column 7": 16'
}

test_the_two_wine_files_score_alike() {
    learns winequality-red.csv 1599 accuracy 0.55
    local with_points
    with_points=$(score accuracy)
    learns winequality-red-decimal-comma.csv 1599 accuracy 0.55
    equal "$(score accuracy)" "$with_points"
}

run_tests
