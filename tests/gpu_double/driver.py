"""The part of `pycuda.driver` that creaselab uses, with the signatures and refusals of PyCUDA 2026.1.

Arguments are packed as `Function.prepared_async_call` packs them: by the prepared format, with native
alignment. Calls need a current context. What a real driver would let pass and regret is refused too.
"""

import enum
import re
import struct
import threading
import weakref

import numpy as np

GUARD, DEFAULT_SHARED_BYTES = 256, 48 * 1024


class Error(Exception):
    pass


class Driver:
    """Takes the place of the module. Its arguments describe the GPU."""

    Error = Error
    MemoryError, LogicError, LaunchError, RuntimeError = (
        type(name, (Error,), {}) for name in ("MemoryError", "LogicError", "LaunchError", "RuntimeError")
    )
    device_attribute = enum.Enum(
        "device_attribute",
        "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN MAX_SHARED_MEMORY_PER_MULTIPROCESSOR MULTIPROCESSOR_COUNT "
        "MEMORY_CLOCK_RATE GLOBAL_MEMORY_BUS_WIDTH",
    )
    function_attribute = enum.Enum(
        "function_attribute", "MAX_DYNAMIC_SHARED_SIZE_BYTES MAX_THREADS_PER_BLOCK"
    )

    def __init__(self, emulator, *, devices=1, memory=2**30, shared_bytes=227 * 1024, multiprocessors=132):
        self.emulator, self.devices, self.memory = emulator, devices, memory
        self.attributes = dict(
            zip(
                self.device_attribute,
                (shared_bytes, shared_bytes + 1024, multiprocessors, 10**6, 256),
                strict=True,
            )
        )
        self.backwards = False
        self.initialised = False
        self.allocations = weakref.WeakValueDictionary()
        self.context_threads = []
        self.launches, self.bytes_up, self.bytes_down = [], 0, 0

    def init(self, flags=0):
        if not self.devices:
            raise self.RuntimeError("cuInit failed: no CUDA-capable device is detected")
        self.initialised = True

    def Device(self, number, /):
        if not self.initialised or number >= self.devices:
            raise self.LogicError("cuDeviceGet failed: invalid device ordinal")
        return Device(self)

    def module_from_buffer(self, buffer, options=(), message_handler=None):
        self.require_context()
        if not bytes(buffer).startswith(b"\x7fELF"):
            raise self.LogicError("cuModuleLoadDataEx failed: device kernel image is invalid")
        return Module(self, bytes(buffer).decode())

    def mem_alloc(self, size, /):
        self.require_context()
        if size <= 0:
            raise self.LogicError("cuMemAlloc failed: invalid argument")
        if size + sum(each.size for each in self.allocations.values()) > self.memory:
            raise self.MemoryError("cuMemAlloc failed: out of memory")
        allocation = DeviceAllocation(size)
        self.allocations[int(allocation)] = allocation
        return allocation

    def memcpy_htod(self, dest, src):
        data = np.frombuffer(src, np.uint8)
        self.region(dest, len(data))[...] = data
        self.bytes_up += len(data)

    def memcpy_dtoh(self, dest, src):
        data = np.frombuffer(dest, np.uint8)
        data[...] = self.region(src, len(data))
        self.bytes_down += len(data)
        if not all(each.is_intact() for each in self.allocations.values()):
            raise self.LogicError("cuMemcpyDtoH failed: an illegal memory access was encountered")

    def region(self, address, size):
        self.require_context()
        if not isinstance(address, int | DeviceAllocation):
            raise TypeError("Python argument types did not match C++ signature")
        for start, allocation in self.allocations.items():
            if start <= int(address) and int(address) + size <= start + allocation.size:
                return allocation.bytes[int(address) - start :][:size]
        raise self.LogicError("invalid argument: not within one live allocation")

    def require_context(self):
        if threading.get_ident() not in self.context_threads:
            raise self.LogicError("invalid device context")


class Device:
    def __init__(self, driver):
        self.driver = driver

    def name(self):
        return "Emulated GPU"

    def total_memory(self):
        return self.driver.memory

    def compute_capability(self):
        return 9, 0

    def get_attribute(self, attribute, /):
        return self.driver.attributes[attribute]

    def retain_primary_context(self):
        """Unlike `make_context`, this does not make it current."""
        return Context(self.driver)


class Context:
    def __init__(self, driver):
        self.driver = driver

    def detach(self):
        self.driver = None

    def push(self):
        self.driver.context_threads.append(threading.get_ident())

    def pop(self):
        self.driver.require_context()
        self.driver.context_threads.remove(threading.get_ident())


class DeviceAllocation:
    """Freed when the last reference goes. It starts as NaN, between guards."""

    def __init__(self, size):
        self.size, self.padded = size, np.full(size + 3 * GUARD, 0xFF, np.uint8)
        self.start = GUARD + -self.padded.ctypes.data % GUARD
        self.bytes = self.padded[self.start : self.start + size]
        self.address = self.bytes.ctypes.data

    def __int__(self):
        return self.address

    def is_intact(self):
        guards = self.padded[: self.start].tobytes() + self.padded[self.start + self.size :].tobytes()
        return guards == b"\xff" * len(guards)


class Module:
    """Its image is the text that `gpu_double.Compiler` was given."""

    def __init__(self, driver, text):
        self.driver, self.text = driver, text

    def get_function(self, name):
        self.driver.require_context()
        entry = re.search(rf"void {name}\(.*\) {{ (\w+)\(", self.text)
        if not entry or not self.driver.emulator.has_kernel(entry[1].encode()):
            raise self.driver.LogicError("cuModuleGetFunction failed: named symbol not found")
        macros = {macro: int(value) for macro, value in re.findall(r"#define (\w+) (\d+)", self.text)}
        return Function(self.driver, entry[1], macros)


class Function:
    def __init__(self, driver, name, macros):
        self.driver, self.name, self.macros, self.most_shared = driver, name, macros, DEFAULT_SHARED_BYTES

    def get_attribute(self, attribute, /):
        self.driver.require_context()
        return {Driver.function_attribute.MAX_THREADS_PER_BLOCK: self.macros["BLOCK_THREADS"]}[attribute]

    def set_attribute(self, attribute, value, /):
        self.driver.require_context()
        limit = self.driver.attributes[Driver.device_attribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN]
        if attribute is not Driver.function_attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES or value > limit:
            raise self.driver.LogicError("cuFuncSetAttribute failed: invalid argument")
        self.most_shared = value

    def prepare(self, arg_types, texrefs=None):
        self.arg_format = "".join(arg_types)
        return self

    def prepared_async_call(self, grid, block, stream, *args, shared_size=0):
        driver = self.driver
        driver.require_context()
        packed = struct.pack(self.arg_format, *args)
        for letter, value in zip(re.findall(r"\D", self.arg_format), args, strict=True):
            if letter == "P":
                driver.region(value, 0)
        if not all(type(number) is int for number in (*grid, *block, shared_size)) or stream is not None:
            raise TypeError("Python argument types did not match C++ signature")
        flat = set(grid[1:] + block[1:]) == {1}
        if (
            not flat
            or grid[0] < 1
            or block[0] != self.macros["BLOCK_THREADS"]
            or shared_size > self.most_shared
        ):
            raise driver.LogicError("cuLaunchKernel failed: invalid argument")
        driver.launches.append((self.name, grid[0]))
        name = self.name.encode()
        driver.emulator.define(self.macros["USED_TERMS"], self.macros["SLOTS_MAY_SPILL"])
        fault = driver.emulator.launch(
            name, grid[0], block[0], shared_size, packed, len(packed), driver.backwards
        )
        if fault:
            raise driver.LaunchError(f"{self.name}: {fault.decode()}")
