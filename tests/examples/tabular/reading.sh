#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2094 # dollar signs as data, and output to the input on purpose
# Files as people save them give the model of the plain file, or a message that says why not.
source "$(dirname "$0")/common.sh"

# Trains on standard input, and wants the bytes of the model that pets.csv gives.
gives_same_model() {
    cat >other.csv
    [[ -f plain.snn ]] || run train pets.csv --holdout 0 -o plain.snn
    run train other.csv --holdout 0 -o other.snn "$@"
    cmp -s plain.snn other.snn || fail "another model from: $(head -n 4 other.csv)"
}

# is_refused MESSAGE OPTION...: the same for a file that must stop the program.
is_refused() {
    cat >other.csv
    refuses "$1" train other.csv "${@:2}"
}

test_separators_and_line_ends() {
    tr , ';' <pets.csv | gives_same_model
    tr , '\t' <pets.csv | gives_same_model
    tr , '|' <pets.csv | gives_same_model
    tr , ':' <pets.csv | gives_same_model --separator :
    tr , ':' <pets.csv | is_refused 'pass --separator'
    tr , ':' <pets.csv | sed '1i sep=:' | gives_same_model
    sed 's/$/\r/; 1s/^/\xEF\xBB\xBF/' pets.csv | gives_same_model
    tr '\n' '\r' <pets.csv | head -c -1 | gives_same_model
    sed 's/[^,]*/"& "/g' pets.csv | gives_same_model
    sed 's/,/, /g; s/$/,/' pets.csv | gives_same_model
    sed '2,$s/$/,/' pets.csv | gives_same_model
}

test_rows_around_the_table() {
    sed '5s/$/\n\n  \n,,,/' pets.csv | gives_same_model
    sed '1i Our pets,,,\nSaved:,today\n' pets.csv | gives_same_model
    holds err 'line 1 is above the table' 'line 2 is above the table'
    sed '1i Pet\nbody,body,looks,kind' pets.csv | gives_same_model --target pet
    sed '1i A 5" title, with, three, commas' pets.csv | gives_same_model --skip 1
    sed '30a weight,price,colour,pet' pets.csv | gives_same_model
    sed '$a Total,76000,,60' pets.csv | gives_same_model
    holds err 'line 62 holds totals'
}

test_decimal_and_thousands_marks() {
    tr ,. ';,' <pets.csv | gives_same_model
    sed -E 's/([0-9]+)\.([0-9]+)/"\1,\2"/g' pets.csv | gives_same_model
    sed -E 's/,1([0-9]{3}\.5)/,"1,\1"/' pets.csv | gives_same_model
    tr ,. ';,' <pets.csv | sed -E 's/;1([0-9]{3},5)/;1.\1/' | gives_same_model
    tr ,. ';,' <pets.csv | sed -E 's/;1([0-9]{3},5)/;1\xC2\xA0\1/' | gives_same_model
    sed '2s/^3.00/0.3e+1/' pets.csv | gives_same_model
    sed '4s/^[^,]*/"3,5"/' pets.csv | is_refused 'line 4: "3,5" in "weight" does not read'
}

test_a_mark_with_two_readings_needs_the_option() {
    printf 'x;y\n1.100;10\n2.200;21\n3.300;35\n' >marks.csv
    refuses 'line 2: the mark in "1.100" in "x"' train marks.csv
    run train marks.csv --decimal point -o point.snn
    run train marks.csv --decimal comma -o comma.snn
    is_true "$("$tabular" predict point.snn - <<<$'x\n3.3' | cut -sd, -f2 | tail -n 1) > 30"
    is_true "$("$tabular" predict comma.snn - <<<$'x\n3.3' | cut -sd, -f2 | tail -n 1) < 15"
    tr ,. ';,' <pets.csv | sed '4s/^[^;]*/3.500/' | is_refused 'line 4: the mark in "3.500"'
}

test_missing_cells_have_many_spellings() {
    sed -i '3s/^[^,]*//; 5s/red//' pets.csv
    for word in '?' NA n/a NaN; do
        sed "3s|^|$word|" pets.csv | gives_same_model
    done
    sed '5s/,,/,?,/' pets.csv | tr , '\t' | gives_same_model
    holds err 'missing cells in "weight": 1, the first on line 3' '"colour": 1, the first on line 5'
}

test_a_stray_word_never_makes_a_text_column() {
    for word in heavy '12 kg' '(3.5)' inf 0x1F '#DIV/0!'; do
        sed "7s|^[^,]*|$word|" pets.csv | is_refused "line 7: \"$word\" in \"weight\" is not a number"
    done
    holds err --na '--text 1' '--ignore 1'
    sed '2,$s/^/$/' pets.csv | is_refused 'line 2: "$3.00" in "weight"'
    sed '2,45s/^[^,]*/unknown/' pets.csv | is_refused 'line 2: "unknown" in "weight"'
    sed '7s/^[^,]*/1e200/' pets.csv | is_refused 'line 7: "1e200" in "weight" is beyond'
    sed '9s/[^,]*$/high/' costs.csv | is_refused 'line 9: "high" in "cost"'
}

test_line_numbers_count_blank_lines_and_breaks_in_cells() {
    sed '2s/red/"dark\nred"/; 3s/$/\n/; 7s/^[^,]*/heavy/' pets.csv | sed 's/$/\r/' |
        is_refused 'line 9: "heavy"'
}

test_broken_files() {
    sed '8s/$/,more/' pets.csv | is_refused 'line 8, which starts with "5.25", has 5 cells'
    sed '2s/,red//' pets.csv | is_refused 'line 2, which starts with "3.00", has 3 cells'
    sed '1s/^weight,//' pets.csv | is_refused 'has 4 cells, but line 1 has 3'
    sed '5s/red/"red/' pets.csv | is_refused 'line 5 has a stray or unclosed quote'
    sed '5s/red/5" red/' pets.csv | is_refused 'line 5 has a stray or unclosed quote'
    sed '1s/price/weight/' pets.csv | is_refused 'two columns "weight"'
    iconv -t UTF-16 pets.csv | is_refused 'save it as CSV in UTF-8'
    head -n 1 pets.csv | is_refused 'no rows below its header' --target pet
    is_refused 'the file is empty' </dev/null
    echo ,, | is_refused 'has no rows'
    refuses 'cannot read absent.csv: No such file' train absent.csv
}

test_no_header() {
    sed 1d pets.csv >bare.csv
    run train bare.csv --target 4
    holds out 'rows      60, with no header' '"column 4": 2 classes'
    sed '1i Our pets' bare.csv >titled.csv
    run train titled.csv
    holds out 'rows      60, with no header'
    refuses 'seems to have no header' train bare.csv --target pet
}

test_a_doubtful_first_line_needs_the_option() {
    sed '1s/weight,price/2023,2024/' pets.csv | is_refused 'line 1: "colour" looks like a column'
    run train other.csv --header yes
    holds out 'rows      60, with a header'
    cut -d, -f1,2 pets.csv | sed 's/$/,7/; 1c 0,1,2' | is_refused 'may be names or data'
    sed '1c 3.5,,,cat' pets.csv | is_refused 'line 1, which starts with "3.5", has few cells'
    run train other.csv --skip 0
    holds out 'rows      61, with no header'
}

test_values_that_differ_in_case() {
    sed '5s/red/Red/' pets.csv | is_refused 'line 5: "Red" in "colour" differs only in case'
    sed '5s/red/Red/' pets.csv | gives_same_model --case ignore
    run train other.csv --case keep
    holds out '"colour": 4 values'
    holds err 'line 5: "Red" occurs nowhere else'
}

test_control_characters_do_not_reach_the_terminal() {
    sed '7s/^[^,]*/\x1B[2Jx/' pets.csv | is_refused 'line 7: "?[2Jx"'
}

run_tests
