(_ (label name: (_) @name)) @item
(param "param" @context name: (_) @name) @item
(def "def" @context name: (_) @name) @item
(stream "stream" @context name: (_) @name) @item
(test "test" @context name: (_) @name) @item
(prepare "prepare" @context name: (_) @name) @item
(experiment "experiment" @context name: (_) @name) @item
