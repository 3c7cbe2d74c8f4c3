# Checks the output of fashion_mnist. The test set has 1000 images of each of 10 classes.
{ print }

/kernels portable/ && ENVIRON["NN_ISA"] != "portable" { is_portable = 1 }

/^test accuracy/ { accuracy = $3 }

NF == 11 && $2 ~ /^[0-9]+$/ {
    rows++
    right += $(rows + 1)
    images = 0
    for (j = 2; j <= NF; j++)
        images += $j
    whole_rows += (images == 1000)
}

END { exit is_portable || !(accuracy >= 0.85 && whole_rows == 10 && right == int(10000 * accuracy + 0.5)) }
