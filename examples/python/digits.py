"""Train an ELM on scikit-learn's digits, save it, and score the saved model."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import shallownn

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = shallownn.ELMClassifier(random_state=0).fit(X_train, y_train)
print(f"{model.n_hidden_} hidden units, ridge {model.alpha_:.3g}")
model.save("digits.snn", serving=True)  # C reads this file with nn_model_load

served = shallownn.load("digits.snn")
print(f"test accuracy: {served.score(X_test, y_test):.3f}")
