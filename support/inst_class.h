/* inst_class.h: the classes of machine instructions, as statistics count them. */
#ifndef GCNC_SUPPORT_INST_CLASS_H
#define GCNC_SUPPORT_INST_CLASS_H

/* In the order of their properties. */
enum inst_class {
    CLASS_VALU,
    CLASS_SALU,
    CLASS_VMEM,
    CLASS_SMEM,
    CLASS_LDS,
    CLASS_EXPORT,
    CLASS_BRANCH,
    CLASS_WAIT,
    CLASS_NOP,
    CLASS_COUNT
};

#endif
