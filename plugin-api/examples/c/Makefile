# `make` puts the library beside the other files, which makes this folder a drop.
LIBRARY := libspvforge_example_c.$(if $(filter Darwin,$(shell uname)),dylib,so)

$(LIBRARY): $(wildcard *.c)
	$(CC) -std=c99 -O2 -Wall -Wextra -shared -fPIC -I include $^ -o $@

test: $(LIBRARY)
	spvforge --test tests --plugin-dir .
