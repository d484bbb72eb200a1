/* Names that the libraries also use inside. Linked, and never called. */
int emit_return(void);
int arena_free(void);
int execute_vector(void);

int emit_return(void)
{
    return 1;
}

int arena_free(void)
{
    return 2;
}

int execute_vector(void)
{
    return 3;
}
