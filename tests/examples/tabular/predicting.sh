#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2094 # dollar signs as data, and output to the input on purpose
# What predict reads and writes.
golden=$(realpath "$(dirname "$0")/golden")
source "$(dirname "$0")/common.sh"

# The last N columns of the rows of the output.
last_columns() {
    sed 1d out | rev | cut -d, -f "1-$1" | rev
}

test_rows_come_back_with_their_class() {
    run train pets.csv -o m.snn
    run predict m.snn pets.csv --probabilities -o new.csv
    equal "$(head -n 1 new.csv | cut -d, -f5-)" \
        'predicted pet,probability,probability of cat,probability of dog'
    cut -d, -f1-4 new.csv | cmp - pets.csv
    equal "$(awk -F, '$4 == $5 && $6 > 0.5 && $6 == ($5 == "cat" ? $7 : $8) &&
                      ($7 + $8 - 1) ^ 2 < 1e-6' new.csv | wc -l)" 60
}

# Version 1.0.0 wrote the model and the predictions. They are never written again.
test_a_model_of_version_1_predicts_as_it_did() {
    run predict "$golden/v1_pets.snn" "$golden/v1_pets.csv" --probabilities
    cmp out "$golden/v1_pets_predicted.csv"
}

test_columns_are_found_by_name() {
    run train costs.csv --activation identity --ridge 0 -o m.snn
    printf 'note,SIZE,x\na,huge,2\nb,Big,100\n' >new.csv
    run predict m.snn new.csv
    equal "$(last_columns 1 | xargs printf '%.3f ')" '26.000 310.000 '
    refuses 'the header has no column "size"' predict m.snn - <<<$'x,kind\n1,big'
    refuses 'two columns "x"' predict m.snn - <<<$'x,size,x\n1,big,2'
    refuses 'line 3: "many" in "x"' predict m.snn - <<<$'x,size\n1,big\nmany,big'
    refuses 'no classifier' predict m.snn new.csv --probabilities
}

test_columns_with_no_names_are_found_by_place() {
    awk -F, 'NR > 1 { print $3 "," $1 "," $2 }' costs.csv >bare.csv
    run train bare.csv --target 1 --activation identity --ridge 0 -o m.snn
    for line in '2,huge' '?,2,huge' '0,2,huge,'; do
        run predict m.snn - <<<"$line"
        equal "$(printf %.3f "$(last_columns 1)")" 26.000
    done
    refuses 'line 1 has 4 columns' predict m.snn - <<<'1,2,3,big'
    refuses 'line 1 ends with a separator' predict m.snn - <<<'5,2,'
}

test_missing_and_unseen_values_are_predicted() {
    run train costs.csv --activation identity --ridge 0 --na none -o m.snn
    printf 'x,size\nnone,small\n2,?\n2,tiny\n' >new.csv
    run predict m.snn new.csv
    read -r no_number no_level unseen <<<"$(last_columns 1 | xargs)"
    equal "$(printf %.3f "$no_number")" 22.125 # at the mean of x
    is_true "6 < $no_level && $no_level < 26 && 6 < $unseen && $unseen < 26"
    holds err 'has not seen: 1, the first "tiny" on line 4'
}

test_a_model_that_takes_no_gaps_names_the_cell() {
    "$probe" make m.snn
    refuses 'line 3: "b" is missing' predict m.snn - <<<$'a,b\n1,2\n1,?'
}

test_whole_numbered_classes_come_back_as_they_were() {
    sed 's/cat$/-1/; s/dog$/1000000.0/' pets.csv >coded.csv
    run train coded.csv -o m.snn
    run predict m.snn coded.csv
    equal "$(last_columns 2 | cut -d, -f1 | head -n 2 | xargs)" '-1 1000000'
}

test_the_output_has_the_style_of_the_input() {
    "$probe" make m.snn
    printf '\xEF\xBB\xBFb;a\r\n0,5;-1,25\r\n' >new.csv
    run predict m.snn new.csv
    equal "$(cat out)" $'\xEF\xBB\xBFb;a;predicted target\n0,5;-1,25;3,5'
}

test_text_stays_text() {
    sed 's/cat$/"=1+1"/; s/dog$/"a ""big"", dog"/; 1s/pet/"pet;=2"/' pets.csv >odd.csv
    run train odd.csv -o m.snn
    cat >new.csv <<'END'
@note,weight,price,colour
"two
lines",3,1200,red
-2+3,14,1200,+red
END
    run predict m.snn new.csv
    cat >wanted.csv <<'END'
'@note,weight,price,colour,"predicted pet;=2",probability
"two
lines",3,1200,red,'=1+1
'-2+3,14,1200,'+red,"a ""big"", dog"
END
    sed -E 's/,[01](\.[0-9]+)?$//' out | diff - wanted.csv
}

test_no_input_is_overwritten_and_no_failure_is_hidden() {
    run train pets.csv -o m.snn
    cat pets.csv m.snn >before
    ln pets.csv link.csv
    refuses 'would overwrite the input pets.csv' predict m.snn pets.csv -o link.csv
    refuses 'would overwrite the input m.snn' predict m.snn pets.csv -o m.snn
    "$tabular" predict m.snn pets.csv >>pets.csv 2>err && fail 'appended to its input'
    cat pets.csv m.snn | cmp - before

    echo earlier >new.csv
    refuses 'the header has no column' predict m.snn costs.csv -o new.csv
    equal "$(cat new.csv)" earlier
    refuses 'No space left' predict m.snn pets.csv -o /dev/full
    "$tabular" predict m.snn pets.csv >/dev/full 2>err && fail 'hid a full disk'
    refuses 'cannot load the model pets.csv' predict pets.csv m.snn
}

test_a_failed_write_leaves_no_partial_file() {
    run train pets.csv -o m.snn
    mkdir to
    echo earlier >to/old.csv
    for name in old new; do
        (ulimit -f 1 && refuses 'File too large' predict m.snn pets.csv -o to/$name.csv)
    done
    equal "$(ls -A to) $(cat to/old.csv)" 'old.csv earlier'
}

test_the_output_keeps_its_link_and_its_mode() {
    run train pets.csv -o m.snn
    install -m 600 /dev/null private.csv
    ln -s private.csv link.csv
    run predict m.snn pets.csv -o link.csv
    equal "$(stat -c %a private.csv) $(wc -l <private.csv)" '600 61'
}

run_tests
