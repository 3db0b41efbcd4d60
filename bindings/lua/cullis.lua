return (require("cullis.api"))
