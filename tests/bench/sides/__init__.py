"""Who takes part, and the module and class that speak for each."""

SIDES = {
    "Python": "ours:Ours",
    "C": "native:FromC",
    "Rust": "native:FromRust",
    "CatBoost": "cat_boost:CatBoost",
    "FANN": "native:Fann",
    "hpelm": "hp_elm:Hpelm",
    "hpelm on one thread": "hp_elm:Hpelm",
    "LightGBM": "light_gbm:LightGbm",
    "LightGBM from C": "light_gbm:LightGbmFromC",
    "NumPy": "plain_numpy:Blocked",
    "NumPy lstsq": "plain_numpy:Lstsq",
    "NumPy pinv": "plain_numpy:Pinv",
    "ONNX Runtime": "onnx_runtime:OnnxRuntime",
    "PyTorch": "pytorch:PyTorch",
    "scikit-elm": "scikit_elm:ScikitElm",
    "scikit-learn": "scikit_learn:ScikitLearn",
    "XGBoost": "xg_boost:XgBoost",
}
OURS = ("Python", "C", "Rust")
BOOSTERS = ("LightGBM", "XGBoost", "CatBoost")
