from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="ours", cmdclass={"build_ext": BuildExtension}, ext_modules=[CUDAExtension("ours", ["ours.cu"])])
