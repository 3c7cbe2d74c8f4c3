#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2094 # dollar signs as data, and output to the input on purpose
# What train chooses, prints and saves.
source "$(dirname "$0")/common.sh"

# add_column NAME AWK_EXPRESSION: pets.csv with one more column in front, as more.csv.
add_column() {
    awk -v name="$1" "{ print (NR == 1 ? name : $2) \",\" \$0 }" pets.csv >more.csv
}

test_every_model_learns_and_is_saved_with_all_rows() {
    for kind in elm mlp perceptron; do
        run train pets.csv --target PET --model $kind -o m.snn
        holds out 'held out  12 rows' 'accuracy  1.000 (0.500' '6      1.000      1.000  dog'
        equal "$("$probe" key m.snn kind) $("$probe" key m.snn rows_seen)" "$kind 60"
    done
    equal "$("$probe" list m.snn features)" 'weight|price|colour|'
    equal "$("$probe" levels m.snn 2) $("$probe" list m.snn targets)" 'blue|green|red| pet|'
    equal "$("$probe" list m.snn labels)" 'cat|dog|'
}

test_recall_and_precision_are_told_apart() {
    # Nothing tells the 10 cats that are called fox from the other 40.
    awk 'BEGIN { print "x,pet"; for (i = 0; i < 100; i++) print i % 2 "," (i % 2 ? "dog" : i < 20 ? "fox" : "cat") }' >fox.csv
    run train fox.csv
    holds out 'accuracy  0.900 (0.500' '8      1.000      0.800  cat' '2      0.000          -  fox'
}

test_scores_come_from_rows_that_the_fit_has_not_seen() {
    awk 'BEGIN { s = 1; print "a,b,coin"; for (i = 0; i < 600; i++) {
        s = s * 16807 % 2147483647; printf "%s%s", i % 3 < 2 ? s % 997 : s % 2, i % 3 < 2 ? "," : "\n" } }' >noise.csv
    run train noise.csv --hidden 300 --ridge 0 --holdout 0.5 -o m.snn
    is_true "$(score accuracy) < 0.7"
    run predict m.snn noise.csv
    is_true "$(awk -F, '$3 == $4' out | wc -l) > 190"
}

test_a_series_is_scored_on_its_last_rows() {
    # Five walks that have nothing to do with each other.
    awk 'BEGIN { s = 1; print "a,b,c,d,walk"; for (i = 0; i < 7500; i++) {
        s = s * 16807 % 2147483647; w[i % 5] = 0.99 * w[i % 5] + s / 2147483647 - 0.5
        printf "%.4f%s", w[i % 5], i % 5 < 4 ? "," : "\n" } }' >walks.csv
    run train walks.csv
    holds out 'held out  300 rows: the last ones, as they are a series'
    is_true "$(score 'R^2') < 0.3"
    run train walks.csv --series no
    is_true "$(score 'R^2') > 0.6 && $(grep -c series out) == 0"
}

test_the_task_follows_the_target_or_the_option() {
    run train costs.csv
    holds out '"cost": regression'
    is_true "$(score 'R^2') > 0.99 && $(score RMSE) < 1"
    refuses 'line 3: "15.25" in "cost" is not a whole number' train costs.csv --task classify
    refuses 'is not a whole number' train costs.csv --model perceptron
    refuses 'line 2: "cat" in "pet" is text' train pets.csv --task regress

    sed 's/small/3/; s/big/7/; s/huge/42/' costs.csv >coded.csv
    run train coded.csv --target size -o m.snn
    holds out '3 classes (or pass --task regress)' '  42'
    run train coded.csv --target size --task regress
    holds out 'RMSE'
    seq 0 9 | awk '{ print $1 "," $1 * $1 }' >squares.csv
    run train squares.csv
    holds out 'regression (or pass --task classify)'
}

test_classes_that_look_like_quantities_get_a_note() {
    seq 150 | awk '{ print $1 % 7 "," $1 % 50 * 3 }' >prices.csv
    for option in --task=classify --model=perceptron; do
        run train prices.csv $option --holdout 0
        holds err 'looks like quantities, but each of its 50 values'
    done
    run train prices.csv --text 2 --holdout 0
    equal "$(grep -c quantities err)" 0
    seq 150 | awk '{ print $1 % 7 "," $1 % 30 * 3 }' >codes.csv
    run train codes.csv --task classify --holdout 0
    equal "$(grep -c quantities err)" 0
}

test_unusable_targets() {
    refuses '"weight", "price", "colour", "pet"' train pets.csv --target kind
    sed 's/dog/cat/' pets.csv >same.csv
    refuses 'is "cat" in every row' train same.csv
    add_column name '"pet" NR'
    refuses 'has another text in most rows' train more.csv --target name
    sed -i '4s/cat/NA/; 6s/cat//' pets.csv
    refuses 'line 4: "NA" in "pet" may be a class' train pets.csv
    run train pets.csv --na NA
    holds err 'rows with no "pet" are left out: 2, the first on line 4'
    run train pets.csv --text pet
    holds out 'rows      59' '3 classes'
}

test_library_options_pass_through() {
    run train pets.csv --model mlp --hidden 5,3 --epochs=2 --class-weight balanced -o m.snn
    equal "$("$probe" key m.snn hidden) $("$probe" key m.snn class_weight)" '5,3 balanced'
    refuses 'unknown key "hiden"' train pets.csv --hiden 5
    refuses 'epochs is not a key of the' train pets.csv --epochs 5
    refuses '--holdout takes a share' train pets.csv --holdout 20
    refuses '--seed needs a value' train pets.csv --seed
    run train --model mlp --help
    holds out --batch_size
}

test_ids_dates_and_names_are_left_out() {
    for column in 'n NR - 1' 'PetId NR * 7' 'index NR * 7' 'name "pet" NR' 'empty ""' \
        'born "2024-01-0" NR % 3 + 1' 'born "0" NR % 3 + 1 ".01.2024"'; do
        add_column "${column%% *}" "${column#* }"
        run train more.csv --holdout 0
        holds err "\"${column%% *}\" is left out"
        holds out '2 of numbers, 1 of text'
    done
    add_column acid 'NR * 7'
    run train more.csv --holdout 0
    holds out '3 of numbers, 1 of text'
    add_column shop_id 'NR % 4'
    run train more.csv --holdout 0
    holds out '"shop_id": 4 values'
}

test_the_user_may_say_what_a_column_is() {
    add_column id 'NR - 1'
    run train more.csv --number id --ignore price --ignore 4 -o m.snn
    equal "$("$probe" list m.snn features)" 'id|weight|'
    refuses 'conflicts with the target' train pets.csv --ignore pet
    refuses 'no column is left' train costs.csv --ignore x --ignore size
}

test_a_text_column_keeps_all_its_values() {
    awk 'BEGIN { print "town,y"; for (i = 0; i < 3000; i++) print "t" i % 300 "," i % 2 }' >towns.csv
    run train towns.csv --model mlp
    holds out '"town": 300 values'
    is_true "$(score accuracy) > 0.95"
}

test_whole_numbers_are_levels_with_no_point() {
    add_column shop_id 'NR % 3 ".0"'
    run train more.csv --holdout 0 -o m.snn
    equal "$("$probe" levels m.snn 0)" '0|1|2|'
}

test_gaps_are_learnt() {
    # The number is missing just where the class is b, and the others lie around their mean.
    awk 'BEGIN { print "x,y"; for (i = 0; i < 300; i++) print (i % 2 ? ",b" : i % 3 ",a") }' >gaps.csv
    run train gaps.csv
    holds out 'accuracy  1.000'
}

test_the_only_missing_number_may_be_held_out() {
    sed -i '3s/^[^,]*//; 20,40s/red//' pets.csv
    for seed in 1 2 3 4; do
        run train pets.csv --holdout 0.8 --seed $seed
    done
}

test_the_input_is_never_overwritten() {
    cp pets.csv before.csv
    ln -s pets.csv link.csv
    refuses 'would overwrite the input' train pets.csv -o ./link.csv
    refuses 'would overwrite the input' train - -o pets.csv <pets.csv
    cmp pets.csv before.csv
    refuses 'cannot write absent/m.snn' train pets.csv -o absent/m.snn
    equal "$(cat out)" ''
}

test_only_a_terminal_gets_the_progress_bar() {
    run train pets.csv --model mlp --epochs 3 -o m.snn
    equal "$(cat err)" ''
    TABULAR=$tabular script -qec '"$TABULAR" train pets.csv --model mlp --epochs 3 -o m.snn' \
        /dev/null >out </dev/null
    holds out 'fitting to score [' 'fitting all rows [####################] 100%  epoch 3, loss'
}

test_ctrl_c_ends_a_fit_and_keeps_the_earlier_model() {
    echo earlier >m.snn
    mkfifo report
    env --default-signal=INT "$tabular" train pets.csv --model mlp --epochs 1000000000 -o m.snn \
        >report 2>err &
    local status=0
    { read -r && kill -INT $! && wait $!; } <report || status=$? # the report precedes the fit
    equal "$status $(cat m.snn)" '130 earlier'
    holds err 'interrupted: no model was saved'
}

run_tests
