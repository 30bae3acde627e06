"""The networks, their training and evaluation, and the latent maps. Only this package touches TensorFlow and UMAP."""

import os

# Both are read when TensorFlow and Keras are first imported.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"
