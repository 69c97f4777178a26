(def body: (_) @function.inside) @function.around
(test body: (_) @test.inside) @test.around
([(parameter) (argument)] @parameter.inside @parameter.around . ","? @parameter.around)
[(rule) (step) (schema_entry)] @entry.around
(comment) @comment.inside
(comment)+ @comment.around
