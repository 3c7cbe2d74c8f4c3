"""ONNX Runtime, on the plainest graph of a network that scikit-learn or NumPy has trained."""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from sides.plain_numpy import Blocked
from sides.scikit_learn import ScikitLearn
from work import Model


def train(job, x, y):
    """The weights and biases of each layer."""
    peer = (Blocked if job.model == "elm" else ScikitLearn)(job)
    peer.fit(x, y)
    if job.model == "elm":
        return [(peer.weights, peer.biases), (peer.beta, np.zeros(peer.beta.shape[1]))]
    if job.model == "perceptron":
        return [(peer.state.coef_.T, peer.state.intercept_)]
    return list(zip(peer.state.coefs_, peer.state.intercepts_, strict=True))


def graph(job, layers):
    nodes, constants, values = [], [], "x"

    def add(operator, *inputs, **attributes):
        nonlocal values
        output = f"v{len(nodes)}"
        nodes.append(helper.make_node(operator, [values, *inputs], [output], **attributes))
        values = output

    for i, layer in enumerate(layers[:-1] if job.call == "transform" else layers):
        names = f"w{i}", f"b{i}"
        for name, array in zip(names, layer, strict=True):
            constants.append(numpy_helper.from_array(array.astype(job.data.dtype), name))
        add("Gemm", *names)
        if i < len(layers) - 1:
            add(job.activation.capitalize())
    if job.call == "proba":
        add("Softmax")
    elif job.call.startswith("predict"):
        add("ArgMax", axis=1, keepdims=0)

    element = helper.np_dtype_to_tensor_dtype(np.dtype(job.data.dtype))
    x = helper.make_tensor_value_info("x", element, [None, len(layers[0][0])])
    output = helper.make_empty_tensor_value_info(values)
    body = helper.make_graph(nodes, "network", [x], [output], constants)
    return helper.make_model(body, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


class OnnxRuntime(Model):
    package = "onnxruntime"

    @classmethod
    def describe(cls):
        return f"onnxruntime {onnxruntime.__version__}, its own kernels"

    def fit(self, x, y):
        network = graph(self.job, train(self.job, x, y)).SerializeToString()
        self.session = onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
        self.outputs = [self.session.get_outputs()[0].name]

    def predict(self, x):
        return self.session.run(self.outputs, {"x": x})[0]

    scores = proba = transform = predict
