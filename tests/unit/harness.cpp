#include "tests/unit/harness.h"

#include <cstring>
#include <gtest/gtest.h>

namespace
{

class CTest : public testing::Test
{
  public:
    explicit CTest(void (*body)()) : body_(body)
    {
    }

    void TestBody() override
    {
        body_();
    }

  private:
    void (*body_)();
};

const char *or_null(const char *string)
{
    return string ? string : "(null)";
}

} // namespace

void test_register(const char *suite, const char *name, void (*body)(), test_place at)
{
    testing::RegisterTest(suite, name, nullptr, nullptr, at.file, at.line,
                          [body]() -> testing::Test * { return new CTest(body); });
}

bool test_true(bool holds, const char *what, test_place at)
{
    if (!holds)
        ADD_FAILURE_AT(at.file, at.line) << "expected " << what;
    return holds;
}

bool test_equal(uint64_t actual, uint64_t expected, const char *what, test_place at)
{
    if (actual != expected)
        ADD_FAILURE_AT(at.file, at.line) << what << " is " << actual << ", not " << expected;
    return actual == expected;
}

bool test_same_string(const char *actual, const char *expected, test_place at)
{
    bool same = actual && expected ? std::strcmp(actual, expected) == 0 : actual == expected;
    if (!same)
        ADD_FAILURE_AT(at.file, at.line) << "got:\n"
                                         << or_null(actual) << "\nexpected:\n"
                                         << or_null(expected);
    return same;
}

bool test_contains(const char *text, const char *part, test_place at)
{
    bool found = text && std::strstr(text, part);
    if (!found)
        ADD_FAILURE_AT(at.file, at.line) << "no \"" << part << "\" in:\n" << or_null(text);
    return found;
}

int main(int argc, char **argv)
{
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
