"""Vulkan shaders in SPIR-V assembly, each as large in one respect as its argument says."""


def each(count, text, first=0):
    """`text` for each number n from `first`, where p is the one before."""
    return "".join(text.format(n=n, p=n - 1) + "\n" for n in range(first, first + count))


def bound(variable, binding, set_=0):
    return f"OpDecorate {variable} DescriptorSet {set_}\nOpDecorate {variable} Binding {binding}\n"


def compute(body="", declarations="", decorations="", functions="", size="64 1 1", entries="",
            variables=""):
    """%x is a number that only a run knows, %test depends on it, and %word can be written."""
    return f"""; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
{entries}
OpExecutionMode %main LocalSize {size}
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
{bound("%buffer", 0)}{decorations}
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%mapping = OpTypeFunction %uint %uint
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %to_block StorageBuffer
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
{variables}
%word = OpAccessChain %to_word %buffer %zero
%x = OpLoad %uint %word
%test = OpULessThan %bool %x %one
{body}
OpReturn
OpFunctionEnd
{functions}
"""


# ---- Types and values ----

def array(length, element="%uint"):
    return f"%length = OpConstant %uint {length}\n%array = OpTypeArray {element} %length\n"


def nested_types(depth, level):
    """A constant and a variable of such a type, and an access chain to the bottom of it."""
    return compute(
        f"%bottom = OpAccessChain %to_private %variable {'%zero ' * depth}\n"
        "%y = OpLoad %uint %bottom\nOpStore %word %y",
        f"%t1 = {level.replace('%t{p}', '%uint')}\n%c1 = OpConstantComposite %t1 %one\n" +
        each(depth - 1, f"%t{{n}} = {level}\n%c{{n}} = OpConstantComposite %t{{n}} %c{{p}}", 2) +
        f"%to_private = OpTypePointer Private %uint\n%to_top = OpTypePointer Private %t{depth}\n"
        f"%variable = OpVariable %to_top Private %c{depth}")


def nested_structures(depth):
    return nested_types(depth, "OpTypeStruct %t{p}")


def nested_arrays(depth):
    return nested_types(depth, "OpTypeArray %t{p} %one")


def doubling_types(depth):
    """Each structure holds two of the one before."""
    return ("%t1 = OpTypeStruct %uint %uint\n" +
            each(depth - 1, "%t{n} = OpTypeStruct %t{p} %t{p}", 2) +
            f"%to_private = OpTypePointer Private %uint\n"
            f"%to_top = OpTypePointer Private %t{depth}\n"
            "%variable = OpVariable %to_top Private")


def doubling_structures(depth):
    return compute(
        f"%bottom = OpAccessChain %to_private %variable {'%zero ' * depth}\nOpStore %bottom %x",
        doubling_types(depth))


def unused_doubling_structures(depth):
    return compute("", doubling_types(depth))


def changed_array(length, changes=1):
    return compute(each(changes, "%a{n} = OpCompositeInsert %array %x %a{p} 0", 1),
                   array(length) + "%a0 = OpConstantNull %array")


def indexed_variable(storage, length):
    return compute(
        "%item = OpAccessChain %to_item %variable %x\nOpStore %item %x\n"
        "%other = OpAccessChain %to_item %variable %one\n%y = OpLoad %uint %other\n"
        "OpStore %word %y",
        array(length) + f"%to_item = OpTypePointer {storage} %uint\n"
        f"%to_array = OpTypePointer {storage} %array\n%variable = OpVariable %to_array {storage}")


def spanning_value(bytes_):
    """Two scalars that lie so far apart."""
    return block_of_array("StorageBuffer", 2, bytes_, "%both = OpLoad %holder %variable")


def block_of_array(storage, length, stride=4, body=""):
    return compute(
        body,
        array(length) + f"%holder = OpTypeStruct %array\n"
                        f"%to_holder = OpTypePointer {storage} %holder\n"
        f"%variable = OpVariable %to_holder {storage}",
        f"OpDecorate %array ArrayStride {stride}\nOpDecorate %holder Block\n"
        "OpMemberDecorate %holder 0 Offset 0\n" +
        bound("%variable", 1) * (storage != "PushConstant"))


def buffer_arrays(length, count=1, set_=1):
    return compute(
        "",
        array(length, "%block") + "%to_array = OpTypePointer StorageBuffer %array\n" +
        each(count, "%buffers{n} = OpVariable %to_array StorageBuffer"),
        each(count, bound("%buffers{n}", "{n}", set_)))


# ---- Control flow ----

def nested_loops(depth):
    return compute(
        each(depth, "OpBranch %head{n}\n%head{n} = OpLabel\nOpLoopMerge %end{n} %next{n} None\n"
             "OpBranch %body{n}\n%body{n} = OpLabel\nOpStore %word %x") +
        "".join(f"OpBranch %next{n}\n%next{n} = OpLabel\n"
                f"OpBranchConditional %test %head{n} %end{n}\n%end{n} = OpLabel\n"
                for n in reversed(range(depth))))


def nested_selections(depth, branch):
    return compute(
        "%x0 = OpCopyObject %uint %x\n" +
        each(depth, "%x{n} = OpIMul %uint %x{p} %x\nOpStore %word %x{n}\n" + branch +
             "\n%then{n} = OpLabel", 1) +
        "".join(f"OpBranch %end{n}\n%end{n} = OpLabel\n" for n in range(depth, 0, -1)))


def nested_ifs(depth):
    return nested_selections(depth, "%test{n} = OpULessThan %bool %x{n} %x\n"
                             "OpSelectionMerge %end{n} None\n"
                             "OpBranchConditional %test{n} %then{n} %end{n}")


def nested_divergent_ifs(depth):
    """Each keeps a mask of lanes, in two SGPRs."""
    return nested_ifs(depth).replace("%x = OpLoad %uint %word",
                                     "%x = OpAtomicIAdd %uint %word %one %zero %one")


def nested_switches(depth):
    return nested_selections(depth, "OpSelectionMerge %end{n} None\n"
                                    "OpSwitch %x{n} %end{n} 1 %then{n}")


def wide_switch(cases, first_case="", end="", **rest):
    return compute(
        "OpSelectionMerge %end None\nOpSwitch %x %end " + each(cases, "{n} %case{n}") +
        f"%case0 = OpLabel\n{first_case}\nOpBranch %end\n" +
        each(cases - 1, "%case{n} = OpLabel\nOpStore %word %x\nOpBranch %end", 1) +
        f"%end = OpLabel\n{end}", **rest)


def merged_variables(cases):
    """One case changes four arrays, so each of their 1,024 scalars needs a phi of all the cases."""
    return wide_switch(
        cases, each(4, "OpStore %v{n} %null"), each(4, "%a{n} = OpLoad %array %v{n}"),
        declarations=array(256) + "%null = OpConstantNull %array\n"
        "%to_array = OpTypePointer Function %array",
        variables=each(4, "%v{n} = OpVariable %to_array Function") +
        "%some = OpUndef %array\n" + each(4, "OpStore %v{n} %some"))


def counted_loops(depth, trips):
    """Each asks to be unrolled."""
    return compute(
        each(depth, "OpBranch %before{n}\n%before{n} = OpLabel\nOpBranch %head{n}\n"
                    "%head{n} = OpLabel\n"
             "%i{n} = OpPhi %uint %zero %before{n} %j{n} %next{n}\n"
             "OpLoopMerge %end{n} %next{n} Unroll\n"
             "OpBranch %body{n}\n%body{n} = OpLabel\n"
             "%y{n} = OpAtomicIAdd %uint %word %one %zero %i{n}") +
        "".join(f"OpBranch %next{n}\n%next{n} = OpLabel\n%j{n} = OpIAdd %uint %i{n} %one\n"
                f"%more{n} = OpULessThan %bool %j{n} %trips\n"
                f"OpBranchConditional %more{n} %head{n} %end{n}\n%end{n} = OpLabel\n"
                for n in reversed(range(depth))),
        f"%trips = OpConstant %uint {trips}")


# ---- Calls ----

def call_tree(depth, width, control="None"):
    """`depth` functions below the entry point, each of which calls the next `width` times."""
    def function(n):
        step = f"OpFunctionCall %uint %f{n - 1}" if n > 1 else f"OpIMul %uint %f{n}_0"
        return (f"%f{n} = OpFunction %uint {control} %mapping\n"
                f"%f{n}_0 = OpFunctionParameter %uint\n"
                f"%start{n} = OpLabel\n" + each(width, f"%f{n}_{{n}} = {step} %f{n}_{{p}}", 1) +
                f"OpReturnValue %f{n}_{width}\nOpFunctionEnd\n")
    return compute(f"%y = OpFunctionCall %uint %f{depth} %x\nOpStore %word %y",
                   functions="".join(function(n) for n in range(1, depth + 1)))


def copied_array(length, copies):
    return block_of_array("StorageBuffer", length, body=each(
        copies, "%a{n} = OpLoad %holder %variable Volatile\nOpStore %variable %a{n}"))


def entry_points(count):
    return compute(entries=each(count - 1, 'OpEntryPoint GLCompute %main "other{n}"'))


# ---- Vertex and fragment shaders ----

def stage(model, storage, places, distances=0):
    """It reads or writes a float at each of some locations, and an array of clip distances."""
    access = "%y{0} = OpLoad {1} %v{0}\n" if storage == "Input" else "OpStore %v{0} {1}_zero\n"
    types = {str(place): "%float" for place in places} | ({"clip": "%array"} if distances else {})
    sum_ = "".join(f"%s{n + 1} = OpFAdd %float %s{n} %y{place}\n" for n, place in enumerate(places))
    output = "" if storage == "Output" else (
        ("%s0 = OpCompositeExtract %float %yclip 0\n" if distances else "%s0 = OpUndef %float\n") +
        f"{sum_}OpStore %result %s{len(places)}\n")
    return (
        "OpCapability Shader\nOpCapability ClipDistance\nOpMemoryModel Logical GLSL450\n"
        f'OpEntryPoint {model} %main "main" {" ".join("%v" + name for name in types)} '
        f"{'%result' if output else ''}\n" +
        "OpExecutionMode %main OriginUpperLeft\n" * (model == "Fragment") +
        "".join(f"OpDecorate %v{place} Location {place}\n" for place in places) +
        "OpDecorate %vclip BuiltIn ClipDistance\n" * bool(distances) +
        "OpDecorate %result Location 0\n%void = OpTypeVoid\n%action = OpTypeFunction %void\n"
        "%float = OpTypeFloat 32\n%uint = OpTypeInt 32 0\n" + array(distances or 1, "%float") +
        "%float_zero = OpConstantNull %float\n%array_zero = OpConstantNull %array\n"
        f"%float_pointer = OpTypePointer {storage} %float\n"
        f"%array_pointer = OpTypePointer {storage} %array\n"
        "%to_result = OpTypePointer Output %float\n%result = OpVariable %to_result Output\n" +
        "".join(f"%v{name} = OpVariable {type_}_pointer {storage}\n"
                for name, type_ in types.items()) +
        "%main = OpFunction %void None %action\n%entry = OpLabel\n" +
        "".join(access.format(name, type_) for name, type_ in types.items()) +
        output + "OpReturn\nOpFunctionEnd\n")
